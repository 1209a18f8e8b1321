// Types that allow anything. A user can write a better one, but cannot fix a package.
import type ts from "typescript";
import type { Shape } from "../../plan/shape.js";
import type { Compiler } from "../compiler.js";
import { originOfNode } from "../queries.js";
import { invalid, noJsonForm, withWarning } from "./invalid.js";
import type { Site } from "./site.js";

const ANY_JSON: Shape = { kind: "json" };

export function readAny(compiler: Compiler, type: ts.Type, site: Site): Shape {
  const refuse = (advice: string): Shape =>
    invalid("any-type", (path) => `The type at ${path} is any, which cannot be checked. ${advice}`);
  // Each compiler gives a name that it cannot resolve an `any` of another name.
  if ((type as { intrinsicName?: string }).intrinsicName !== "any") {
    return refuse("It is a name that does not resolve: if it is imported, its package may need an install or a build.");
  }
  if (!isWrittenByPackage(compiler, site)) return refuse("Write the type that is meant, or unknown for any JSON.");
  return unchecked(ANY_JSON, "any", "any JSON");
}

/** `object`, or `Object`. */
export function readAnyObject(compiler: Compiler, written: string, site: Site): Shape {
  if (!isWrittenByPackage(compiler, site))
    return noJsonForm(written, "Write its properties, or Record<string, unknown>.");
  const members: Shape[] = [
    { kind: "record", key: { kind: "string" }, item: ANY_JSON },
    { kind: "array", item: ANY_JSON },
  ];
  return unchecked({ kind: "union", members }, written, "any JSON object or array");
}

function isWrittenByPackage(compiler: Compiler, { node, around }: Site): boolean {
  return (originOfNode(compiler, node ?? around[0]) ?? "project") !== "project";
}

function unchecked(shape: Shape, written: string, meaning: string): Shape {
  return withWarning(
    shape,
    "package-any",
    (path) =>
      `A package wrote ${written} at ${path}, so ${meaning} is accepted there, and a provider's strict mode is lost. ` +
      "To have it checked, give that property a type of your own, or leave it out with Omit.",
  );
}
