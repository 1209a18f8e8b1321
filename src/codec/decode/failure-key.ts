import { sameValue } from "./equality.js";

/** `error`, `Errors`, `error_message`, `parseError` and the like. */
const FAILURE_KEY = /^(?:exception|failure|refusal)s?$|^err(?:or)?(?:s|msg|message|code)?(?![a-z])|[_ -]errors?$/;

const NO_FAILURE = /^(?:none|null|false|no errors?)?$/i;

/** Whether a key that the type has no place for reports a failure. The values beside it may then only fill the form. */
export function reportsFailure(key: string, json: unknown): boolean {
  if (json === false ? /^(?:success|ok)$/i.test(key) : json === "error" && /^status$/i.test(key)) return true;
  if (!json || !FAILURE_KEY.test(key.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase())) return false;
  return typeof json === "string" ? !NO_FAILURE.test(json) : !sameValue(json, []) && !sameValue(json, {});
}

export const answerWithout = (key: string): string => `an answer with no key ${JSON.stringify(key)}`;
