import { SetupError } from "../core/errors.js";
import { type BoundContract, withChoices } from "../function-schema/function-schema.js";
import type { StubDefinition } from "./definition.js";

/** The type of one call's answer, with the choices that its arguments give to each `OneOf`. */
export function outputFor({ name, output, choices }: StubDefinition, args: unknown[]): BoundContract {
  if (!choices) return output;
  const lists = Object.entries(choices(args)).map(([parameter, given]): [string, string[]] => {
    const values = Array.isArray(given) || given instanceof Set ? [...new Set<unknown>(given)] : [];
    if (values.length > 0 && values.every((value) => typeof value === "string")) return [parameter, values];
    throw new SetupError(`${name}: "${parameter}" gives the choices of a OneOf, so it must hold one string or more.`);
  });
  return withChoices(output, Object.fromEntries(lists));
}
