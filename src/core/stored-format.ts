import { SetupError } from "./errors.js";
import { isObject, type JsonObject } from "./json.js";

/** The two fields that every stored format begins with. */
export interface FormatHeader {
  format: string;
  version: number;
}

/** Throws that what has this name cannot be read, and why. */
export function refusal(name: string): (why: string) => never {
  return (why) => {
    throw new SetupError(`${name} cannot be read: ${why}.`);
  };
}

/** Stored data, as text or parsed, if it is of this format, in this version or an earlier one. If not, `refuse` gets why. */
export function readFormat(
  given: unknown,
  { format, version }: FormatHeader,
  refuse: (why: string) => never,
): JsonObject {
  let json = given;
  try {
    if (typeof given === "string") json = JSON.parse(given);
  } catch {
    refuse("it is not JSON");
  }
  if (!isObject(json)) return refuse(`it is ${json == null ? json : "not an object"}`);
  if (json.format !== format) refuse(`its "format" is not "${format}"`);
  const isKnown = Number.isInteger(json.version) && Number(json.version) >= 1 && Number(json.version) <= version;
  if (!isKnown) refuse(`it has version ${json.version}, and this declaim reads up to version ${version}`);
  return json;
}
