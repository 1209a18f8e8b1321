import type { Contract } from "../codec/contract.js";
import { decodeJson } from "../codec/decode/decode.js";
import type { ReadSettings } from "../codec/decode/scalar-reader.js";
import type { Issue } from "../core/errors.js";
import { isObject } from "../core/json.js";
import type { Candidate } from "./candidates.js";
import { contentOfWrapper } from "./root.js";

/** Objects one to a line are the items of a list, where the type is a list and none of them is a whole answer. */
export function joinLines(contract: Contract, lines: Candidate[], settings: ReadSettings): Candidate[] {
  const [first, second] = lines;
  if (!contract.wrapped || !first?.standsAlone || !second) return lines;
  const issuesOf = (json: unknown): Issue[] => decodeJson(contract.decode, json, undefined, settings).issues;
  const isItem = (line: Candidate): boolean => {
    if (!isObject(line.json) || (line !== first && !/^[ \t\r]*\n\s*$/.test(line.before))) return false;
    return !Array.isArray(line.json.value ?? contentOfWrapper(contract, line.json)) && issuesOf(line.json).length > 0;
  };
  if (!lines.every(isItem)) return lines;
  const json = lines.map((line) => line.json);
  if (issuesOf(json)[0]?.path === "$") return lines;
  const index = lines.findIndex(({ loss }) => loss);
  const lost = lines[index]?.loss;
  const loss = lost && { ...lost, path: `$[${index}]${lost.path.slice(1)}` };
  const comment = lines.find((line) => line.comment)?.comment;
  return [{ ...first, json, loss, comment, source: `[${first.source}` }];
}
