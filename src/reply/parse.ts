import type { Contract } from "../codec/contract.js";
import { asLimitError, type Decoded, decodeJson } from "../codec/decode/decode.js";
import { lossIn, type ParsedJson, parsed, readJson } from "../codec/decode/json-text.js";
import type { ReadSettings } from "../codec/decode/scalar-reader.js";
import { LimitError, ParseError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { findCandidates } from "./candidates.js";
import { chooseAnswer, isValid, readCandidate } from "./choose.js";
import { joinLines } from "./lines.js";
import { isProseIssue, type Prose, proseIssue, wordsAround } from "./prose.js";
import { readRoot, refuse, withLoss } from "./root.js";
import { findScalar, unfenced } from "./scalar.js";

export { checkProse, type Prose } from "./prose.js";

export interface ParseSettings extends ReadSettings {
  maxLength: number;
  prose?: Prose;
}

/** The one value that a reply gives. */
export function parseReply(contract: Contract, text: string, settings: ParseSettings): unknown {
  if (text.length > settings.maxLength) throw new LimitError("maxLength", settings.maxLength);
  // Not a spread, which would cost as much as decoding a small reply.
  const { form, maxDepth, maxLength, choices, refusesUnknownKeys, allowsCutQuotes, prose } = settings;
  let decoded: Decoded;
  try {
    decoded = readText(contract, text, {
      form,
      maxDepth,
      maxLength,
      choices,
      refusesUnknownKeys,
      allowsCutQuotes,
      prose,
      source: text,
    });
  } catch (error) {
    throw asLimitError(error, settings.maxDepth);
  }
  if (isValid(decoded)) return decoded.value;
  const error = new ParseError(decoded.issues, text);
  if (decoded.value !== undefined && decoded.issues.some(isProseIssue))
    error.message += '\nTo take the JSON whatever the words say, set prose: "ignore".';
  throw error;
}

function readText(contract: Contract, text: string, settings: ParseSettings): Decoded {
  const plain = parsed(text);
  const clean = plain ?? encodedTwice(text);
  if (!clean) return readUntidy(contract, text, settings);
  const { json } = clean;
  const inner = typeof json === "string" && contract.wrapped ? readJson(json) : undefined;
  const root = isObject(inner?.json) && "value" in inner.json ? inner : clean;
  const decoded = readRoot(contract, root.json, settings, decodeJson);
  if (isValid(decoded)) {
    const loss = root === plain ? lossIn(text, json, decoded.keysRead) : root.loss;
    return withLoss(contract, decoded, loss);
  }
  if (typeof json === "string" && /^\s*["`{[]/.test(json)) return readText(contract, json, settings);
  // JSON.parse has no limit of its own, and past it the cause to name is the depth.
  findCandidates(text, settings.maxDepth);
  return decoded;
}

/** JSON in a string that is in a fence, or that has lost its outer quotes: `{\"name\": \"Ada\"}`. */
function encodedTwice(text: string): ParsedJson | undefined {
  const bare = unfenced(text);
  if (bare.startsWith('"')) return readJson(bare);
  const inner = /^(?:[{[ ]|\\[nrt]){1,100}\\"/.test(bare) ? parsed(`"${bare}"`) : undefined;
  return inner && readJson(String(inner.json));
}

function readUntidy(contract: Contract, text: string, settings: ParseSettings): Decoded {
  const found = findCandidates(text, settings.maxDepth);
  if ("problem" in found) return refuse("complete, valid JSON", found.problem);
  const { after, rest } = found;
  const readings = joinLines(contract, found.candidates, settings).map((one) => readCandidate(contract, one, settings));
  const answer = chooseAnswer(contract, readings, settings);
  if (!answer && rest.trim() === "") {
    return rest === text
      ? refuse("a JSON object", "an empty reply")
      : refuse("an answer after the reasoning", "nothing");
  }
  const scalar = readings.some(({ isAttempt }) => isAttempt) ? undefined : findScalar(contract, rest, settings);
  const decoded = scalar?.decoded ?? answer;
  if (!decoded) return { value: undefined, issues: [proseIssue(rest.trim())], kept: 0 };
  if (settings.prose === "ignore") return decoded;

  const gaps = [...readings.map(({ before }) => before), after];
  // JSON of another shape may speak of the answer, just as words may.
  const other = readings.find((reading) => !isValid(reading) && (scalar || isValid(decoded)))?.source;
  const comment = readings.find(({ comment }) => comment)?.comment;
  const words =
    other ?? comment ?? wordsAround(scalar ? [after.slice(0, -rest.length) + scalar.before, scalar.after] : gaps);
  return words ? { ...decoded, issues: [proseIssue(words), ...decoded.issues] } : decoded;
}
