// A file of cases, of either kind.
import { readFileSync } from "node:fs";
import { decodeJson } from "../../codec/decode/decode.js";
import { describeIssues, SetupError } from "../../core/errors.js";
import { type BoundContract, parseSettings } from "../../function-schema/function-schema.js";
import type { Columns, Row } from "./columns.js";
import { csvRows } from "./csv.js";
import { jsonRows, type Slot } from "./jsonl.js";

export interface CasesFile {
  /** Its path. */
  cases: string;
  /** The stub's parameters, for arguments that are written as a list. */
  slots: Slot[];
}

export function isSpreadsheet(file: string): boolean {
  return /\.[ct]sv$/i.test(file);
}

export function rowsOf({ cases, slots }: CasesFile, text: string, columns: Columns): Row[] {
  return isSpreadsheet(cases) ? csvRows(text, columns) : jsonRows(text, columns, slots);
}

export function readText(file: string): string {
  return utf8Decoder(file)(readFileSync(file)).replace(/\r\n?/g, "\n");
}

export function utf8Decoder(file: string): (bytes?: Uint8Array, options?: { stream: boolean }) => string {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  return (bytes, options) => {
    try {
      return decoder.decode(bytes, options);
    } catch {
      throw new SetupError(`${file} is not UTF-8. Save it in that encoding: a spreadsheet calls it "CSV UTF-8".`);
    }
  };
}

export function decodeValue(contract: BoundContract, json: unknown, name: string | undefined): unknown {
  const settings = { ...parseSettings(contract, {}), allowsCutQuotes: true };
  const { value, issues } = decodeJson(contract.decode, json, name, settings);
  if (issues.length > 0) throw new Error(`This does not fit the stub's types:\n${describeIssues(issues)}`);
  return value;
}
