// Validates a merged value against the whole type, and builds it as one reply would have been.
import { decodeOnce } from "../codec/decode/decode.js";
import { Place } from "../codec/place.js";
import { WIRE_FORMS } from "../core/dialect.js";
import { describeIssues, type Issue } from "../core/errors.js";
import { isObject, setOwn } from "../core/json.js";
import type { BoundContract } from "../function-schema/function-schema.js";
import { MergeError } from "./merge-error.js";
import { isEmpty, PartWriter } from "./part-values.js";

export async function wholeValue(output: BoundContract, merged: unknown): Promise<unknown> {
  const settings = { form: WIRE_FORMS.neutral, maxDepth: Infinity, choices: output.choices };
  const writer = new PartWriter(settings.form, settings.maxDepth);
  const written = output.encode(merged, writer, undefined);
  refuse(writer.issues);
  const place = Place.of(output);
  const json = filled(place.allows("null") && isHollow(written, place) ? undefined : written, place);
  const read = (): ReturnType<typeof decodeOnce> => decodeOnce(output.decode, json, undefined, settings, false);
  const { value, issues } = await (output.awaitChecks ? output.awaitChecks(read) : read());
  refuse(issues);
  return value;
}

function refuse(issues: Issue[]): void {
  if (!issues[0]) return;
  const advice = issues.some(({ received }) => received === "nothing")
    ? "\nIf a text may not state it, make it optional."
    : "";
  throw new MergeError(`The merged value does not fit the declared type:\n${describeIssues(issues)}${advice}`, issues);
}

/** A required field that no chunk gave is null, an empty list or an empty object, if its type has such a value. */
function filled(json: unknown, given: Place): unknown {
  if (json === undefined && given.allows("null")) return null;
  const isScalar = (["string", "number", "integer", "boolean"] as const).some((type) => given.allows(type));
  if (json === undefined && !isScalar && !given.isTuple) return given.allows("array") ? [] : filled({}, given);
  if (!isObject(json) || given.isPassage) return json;
  const place = given.fitting([json]) ?? given;
  for (const key of new Set([...place.keys, ...Object.keys(json)])) {
    const [inner, isRequired] = [place.property(key), place.requires(key)];
    let value = Object.hasOwn(json, key) ? json[key] : undefined;
    if (isHollow(value, inner)) {
      delete json[key];
      value = undefined;
    }
    if (value !== undefined || isRequired) setOwn(json, key, filled(value, inner));
  }
  return json;
}

/** A chunk may give an object with nothing in it, where it could have left the object out. */
function isHollow(json: unknown, place: Place): boolean {
  if (!isObject(json) || !isEmpty(json)) return false;
  const namesMember = (key: string): boolean => key in json && place.identifiesMember(key);
  const isLacking = (key: string): boolean => !(key in json) && (place.requires(key) || place.identifiesMember(key));
  return place.keys.some(isLacking) && !place.keys.some(namesMember);
}
