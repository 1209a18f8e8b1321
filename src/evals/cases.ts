// Cases, with the names by which reports know them.
import { digest, writeArgument } from "../bulk/key.js";
import type { StubDefinition } from "../call/definition.js";
import { checkEachCase, normalized, type ScorableCase, type SourcedCase } from "../scoring/cases.js";
import type { CaseResult } from "./report.js";

export interface CheckedCase extends ScorableCase {
  /** What a report says of it. */
  summary: Omit<CaseResult, "score" | "fields" | "runs">;
}

const INPUT_LENGTH = 300;
/** Of a string inside an argument, so that a long one leaves room for the others. */
const INNER_LENGTH = 80;

/** Not of the prompt, which is what changes between two reports. */
export function hashArguments(args: readonly unknown[], written = args.map(writeArgument)): string {
  return digest(JSON.stringify(written)).slice(0, 10);
}

export function checkCases(definition: StubDefinition, cases: readonly SourcedCase[]): CheckedCase[] {
  const counts = new Map<string, number>();
  const firstIds = new Map<string, string>();
  return checkEachCase(definition, cases, (checked, one) => {
    const { args, key, expectedJson } = checked;
    const written = args.map(writeArgument);
    const argsHash = hashArguments(args, written);
    const caseName = String(one.id ?? argsHash);
    const count = (counts.get(caseName) ?? 0) + 1;
    counts.set(caseName, count);
    if (count > 1 && one.id !== undefined) throw new Error("An earlier case has that id.");
    const id = count > 1 ? `${caseName}#${count}` : caseName;

    // A case with another answer, or another argument in its system text, is no repeat.
    const whole = key + digest(normalized([...written, JSON.stringify(expectedJson)].join(" | ")));
    const sameAs = firstIds.get(whole);
    if (sameAs === undefined) firstIds.set(whole, id);
    const input = describeArguments(args, written);
    const summary = { id, argsHash, sameAs, source: one.source, input, expected: expectedJson };
    return { ...checked, id, summary };
  });
}

/** `written` has each argument as `writeArgument` gives it: a string as it is, and any other as the JSON of a list of it. */
function describeArguments(args: readonly unknown[], written: unknown[]): string {
  const cut = (text: string, length: number): string =>
    text.length > length ? `${text.slice(0, length - 1).replace(/\p{Cs}$/u, "")}…` : text;
  const cutStrings = (_: string, value: unknown): unknown =>
    typeof value === "string" ? cut(value, INNER_LENGTH) : value;
  const texts = args.flatMap((argument, at) => {
    if (argument === undefined) return [];
    return typeof argument === "string" ? argument : JSON.stringify(JSON.parse(written[at] as string)[0], cutStrings);
  });
  return texts.map((text) => cut(text, Math.ceil(INPUT_LENGTH / texts.length))).join(" | ");
}
