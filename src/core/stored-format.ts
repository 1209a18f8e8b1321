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

/** Stored data, as text or parsed, if it is of this format and version. Otherwise `refuse` gets the reason. */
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
  if (json.version !== version) refuse(`it has version ${json.version}, and this declaim reads version ${version}`);
  return json;
}
