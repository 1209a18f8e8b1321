// Words outside a reply's JSON. No program can tell what they mean, so all but a few fixed ones send the reply back.
import { describe } from "../codec/decode/walker.js";
import { type Issue, SetupError } from "../core/errors.js";

export type Prose = "send-back" | "ignore";

export function checkProse(prose: Prose | undefined): void {
  if (prose === undefined || prose === "send-back" || prose === "ignore") return;
  throw new SetupError(`The option prose must be "send-back" or "ignore", not ${prose}.`);
}

/** Fences, emphasis, headings, tags that only mark an answer, and a model's special tokens. */
const MARKUP =
  /(?:`{3,9}|~{3,9})(?:json[5cl]?|ndjson|js|javascript|ts|typescript|python|te?xt|plaintext)?|[*`#\u200b]|<\/?(?:answer|result|output|response|json|value|list|tool_call|s)>|<\|\w{1,20}\|>/gi;

const LEAD_IN =
  /^(?:(?:sure|certainly|of course)[!,.] ?)?(?:(?:here (?:you are|you go|it is)|(?:here(?: is|['’]s) the )?(?:json|answer|result))[:.!]?)?$/i;
const SIGN_OFF = /^(?:(?:I )?hope (?:that|this) helps|let me know if you need anything else)[.!]?$/i;

/** What `text` says once its markup is gone, or `""`. Before the JSON it may be a lead-in, and after it a sign-off. */
export function wordsIn(text: string, place: "before" | "between" | "after"): string {
  const words = text
    .replace(MARKUP, " ")
    .replace(/\s+/g, " ")
    // The quotes around the JSON, and the end of its sentence.
    .replace(/^ ?["']?[\]} ]{0,9}(?:[.;。](?![.\d]))? ?| ?["']? ?$/g, "");
  const isStock = (place === "before" && LEAD_IN.test(words)) || (place === "after" && SIGN_OFF.test(words));
  return isStock ? "" : words;
}

/** The first words in the pieces of text around and between a reply's JSON. */
export function wordsAround(gaps: readonly string[]): string | undefined {
  const last = gaps.length - 1;
  return gaps.map((gap, at) => wordsIn(gap, at === 0 ? "before" : at === last ? "after" : "between")).find(Boolean);
}

const JSON_ALONE = "a JSON object, with no words or comments";

export function proseIssue(words: string): Issue {
  return { path: "$", expected: JSON_ALONE, received: `the words ${describe(words)}` };
}

export const isProseIssue = ({ expected }: Issue): boolean => expected === JSON_ALONE;

/** Whether what follows this text starts a line, or follows a colon, a fence or a tag. */
export function opensLine(before: string): boolean {
  const line = before.slice(before.lastIndexOf("\n") + 1).trim();
  return /^(`+\w*)?$|[^"']:\**\s*`*$|>$/.test(line.slice(-20));
}
