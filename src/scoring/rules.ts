// The rules by which a run is scored, from its options and its stub's type.
import type { StubDefinition } from "../call/definition.js";
import { fieldName, Place } from "../codec/place.js";
import { isBuiltIn } from "../core/built-ins.js";
import { SetupError } from "../core/errors.js";
import type { Scoring } from "./answers.js";
import type { ScorableCase } from "./cases.js";

export interface ScoringOptions<Args extends unknown[] = unknown[], T = unknown> {
  /** A number from 0 to 1, or a boolean. It may be a stub. Default: the share of the answer's values that are right. */
  score?(actual: T, expected: T, ...args: Args): number | boolean | PromiseLike<number | boolean>;
  /** Fields that are not scored, named as in a report: `reason`, `items[].note`. */
  ignore?: readonly string[];
  /** Makes the order count in all lists, or in those of these fields. It always does for numbers and for lists. */
  ordered?: boolean | readonly string[];
}

export function scoringFor(
  { name, answer }: StubDefinition,
  cases: readonly ScorableCase[],
  { score, ignore = [], ordered = false }: ScoringOptions,
): Scoring {
  if (score !== undefined && typeof score !== "function") throw new SetupError("The option score must be a function.");
  const places = [...new Set(cases.map(({ output }) => Place.of(output)))];
  const { keys } = places[0] as Place;
  const checkFields = (option: string, written: readonly string[]): string[] => {
    if (!Array.isArray(written) || !written.every((field) => typeof field === "string"))
      throw new SetupError(`The option ${option} takes a list of fields, such as ["items[].name"].`);
    const unknown = written.find((field) => !places.some((place) => place.hasField(fieldName(field))));
    if (unknown === undefined) return [...new Set(written.map(fieldName))].sort();
    const known = keys.length > 0 ? `Its fields are ${keys.join(", ")}. ` : "";
    throw new SetupError(
      `${option} names "${unknown}", which is no field of ${name}'s answer. ${known}A field in a list is written as items[].name.`,
    );
  };
  const ignored = checkFields("ignore", ignore);
  if (!score && (ignored.includes("") || (keys.length > 0 && keys.every((key) => ignored.includes(key)))))
    throw new SetupError(`ignore leaves nothing of ${name}'s answer to score.`);

  const sets = new Set<string>();
  for (const { expected, expectedJson, output } of cases) findSets(expected, expectedJson, Place.of(output), "", sets);
  const { parameters, wrapped } = (cases[0] as ScorableCase).output;
  const scoring: Scoring = {
    scorer: score && (score.name || "score"),
    ignore: ignored,
    ordered: typeof ordered === "boolean" ? ordered : checkFields("ordered", ordered),
    sets: [...sets],
    isText: answer === "text",
    type: { parameters, wrapped },
  };
  return JSON.parse(JSON.stringify(scoring));
}

/** A schema cannot tell a `Set` from a list with unique items, such as a ranking, so the values are asked. */
function findSets(value: unknown, json: unknown, place: Place, field: string, found: Set<string>): void {
  if (typeof value !== "object" || value === null || typeof json !== "object" || json === null) return;
  if (isBuiltIn(value, Set)) found.add(field);
  if (!Array.isArray(json)) {
    for (const [key, inner] of Object.entries(json))
      findSets(Reflect.get(value, key), inner, place.property(key), place.propertyField(field, key), found);
  } else if (Symbol.iterator in value) {
    for (const [at, item] of [...(value as Iterable<never>)].entries()) {
      const written = isBuiltIn(value, Map) ? { value: item[1] } : item;
      findSets(written, json[at], place.item(at), place.itemField(field, at), found);
    }
  }
}
