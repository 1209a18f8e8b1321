// Cases, checked against a stub before any call is paid for.
import { digest, writeArgument } from "../bulk/key.js";
import type { Case } from "../call/case.js";
import type { StubDefinition } from "../call/definition.js";
import { boundTo } from "../call/job-for.js";
import { outputFor } from "../call/output.js";
import { encodeValue, NEUTRAL } from "../codec/encode/encode.js";
import { messageOf, SetupError } from "../core/errors.js";
import type { Json } from "../core/json.js";
import type { UserMessage } from "../core/messages.js";
import type { BoundContract } from "../function-schema/function-schema.js";
import { Prompt } from "../prompt/prompt.js";
import type { CaseResult } from "./report.js";

export interface SourcedCase<Args = readonly unknown[], T = unknown> extends Case<Args, T> {
  /** Where it is written, for reports: a file and a line. */
  source?: string;
}

export interface CheckedCase extends Case {
  id: string;
  output: BoundContract;
  expectedJson: Json;
  prompt: UserMessage;
  /** From `promptKey`. */
  key: string;
  /** What a report says of it. */
  summary: Omit<CaseResult, "score" | "fields" | "runs">;
}

const INPUT_LENGTH = 300;
/** Of a string inside an argument, so that a long one leaves room for the others. */
const INNER_LENGTH = 80;

/** A case's `@prompt`, which is all that an example shows of its arguments. */
export function promptOf(definition: StubDefinition, args: readonly unknown[]): UserMessage {
  return boundTo(definition, [...args])
    .messages([...args], new Prompt(NEUTRAL))
    .at(-1) as UserMessage;
}

export function textOf({ content }: UserMessage): string {
  if (typeof content === "string") return content;
  return content.map((part) => (part.type === "text" ? part.text : `[${part.type}]`)).join("");
}

/** The same for prompts that differ only in how they are typed, as the answer to one gives away that to the other. */
export function promptKey(prompt: UserMessage): string {
  const files = typeof prompt.content === "string" ? [] : prompt.content.filter(({ type }) => type !== "text");
  return digest(JSON.stringify([normalized(textOf(prompt)), files]));
}

/** Without letter case, spacing, invisible characters, quotation marks and the punctuation of a sentence. */
function normalized(text: string): string {
  const plain = text
    .normalize("NFKC")
    // Through capitals, ß is ss and ı is i. The dot is that of İ.
    .toUpperCase()
    .toLowerCase()
    .replace(/\p{Cf}|(?<=i)\u0307/gu, "")
    .replace(/\\+[nrt]|\p{Quotation_Mark}|\p{Terminal_Punctuation}(?!\d)/gu, " ");
  return plain.match(/[\p{L}\p{N}\p{M}]+|\S/gu)?.join(" ") ?? "";
}

export function answerJson(output: BoundContract, value: unknown): Json {
  return JSON.parse(JSON.stringify(encodeValue(output.encode, value, NEUTRAL) ?? null));
}

export function checkCases(definition: StubDefinition, cases: readonly SourcedCase[]): CheckedCase[] {
  const { name, calls } = definition;
  if (calls) throw new SetupError(`${name} returns tool calls, and only a value or text can be scored.`);
  if (!Array.isArray(cases) || cases.length === 0) throw new SetupError(`${name} needs a list of one case or more.`);
  const counts = new Map<string, number>();
  const firstIds = new Map<string, string>();
  const check = (one: SourcedCase): CheckedCase => {
    if (!Array.isArray(one?.args) || !("expected" in one))
      throw new Error("It must be { args, expected }, with the list of the stub's arguments.");
    const { args, expected, source } = one;
    const written = args.map(writeArgument);
    // Not of the prompt, which is what changes between two reports.
    const argsHash = digest(JSON.stringify(written)).slice(0, 10);
    const caseName = String(one.id ?? argsHash);
    const count = (counts.get(caseName) ?? 0) + 1;
    counts.set(caseName, count);
    if (count > 1 && one.id !== undefined) throw new Error("An earlier case has that id.");
    const id = count > 1 ? `${caseName}#${count}` : caseName;

    const output = outputFor(boundTo(definition, args), args);
    const [expectedJson, prompt] = [answerJson(output, expected), promptOf(definition, args)];
    const key = promptKey(prompt);
    // A case with another answer, or another argument in its system text, is no repeat.
    const whole = key + digest(normalized([...written, JSON.stringify(expectedJson)].join(" | ")));
    const sameAs = firstIds.get(whole);
    if (sameAs === undefined) firstIds.set(whole, id);
    const input = describeArguments(args, written);
    const summary = { id, argsHash, sameAs, source, input, expected: expectedJson };
    return { id, args, expected, output, expectedJson, prompt, key, summary };
  };
  return cases.map((one: SourcedCase, index) => {
    try {
      return check(one);
    } catch (cause) {
      const id = one?.id === undefined ? "" : ` (${JSON.stringify(one.id)})`;
      const place = one?.source ?? `Case ${index + 1}${id}`;
      throw new SetupError(`${place} does not fit ${name}. ${messageOf(cause)}`, { cause });
    }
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
