// Cases, checked against a stub before any call is paid for.
import type { Case } from "../call/case.js";
import type { StubDefinition } from "../call/definition.js";
import { boundTo } from "../call/job-for.js";
import { outputFor } from "../call/output.js";
import { encodeValue, NEUTRAL } from "../codec/encode/encode.js";
import { messageOf, SetupError } from "../core/errors.js";
import type { Json } from "../core/json.js";
import type { Message, UserMessage } from "../core/messages.js";
import type { BoundContract } from "../function-schema/function-schema.js";
import { Prompt } from "../prompt/prompt.js";
import { hash } from "../providers/shared/hash.js";

export interface SourcedCase<Args = readonly unknown[], T = unknown> extends Case<Args, T> {
  /** Where it is written, for reports: a file and a line. */
  source?: string;
}

export interface ScorableCase extends Case {
  id: string;
  output: BoundContract;
  expectedJson: Json;
  prompt: UserMessage;
  /** From `promptKey`. */
  key: string;
}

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
  const text = JSON.stringify([normalized(textOf(prompt)), files]);
  // One hash has 32 bits, which thousands of cases would share by chance.
  return `${hash(text)} ${hash(text, text.length)} ${text.slice(-40)}`;
}

/** The same for cases that ask the same, in the system text as in the prompt. */
export function inputKey(definition: StubDefinition, args: readonly unknown[]): string {
  const turns = boundTo(definition, [...args]).messages([...args], new Prompt(NEUTRAL));
  return turns.flatMap((turn) => (turn.role === "example" ? [] : promptKey(turn as Message as UserMessage))).join();
}

/** Without letter case, spacing, invisible characters, quotation marks and the punctuation of a sentence. */
export function normalized(text: string): string {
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

/** What `extend` throws is reported as a fault of that case. */
export function checkEachCase<C extends ScorableCase>(
  definition: StubDefinition,
  cases: readonly SourcedCase[],
  extend: (checked: ScorableCase, given: SourcedCase) => C,
): C[] {
  const { name, calls } = definition;
  if (calls) throw new SetupError(`${name} returns tool calls, and only a value or text can be scored.`);
  if (!Array.isArray(cases) || cases.length === 0) throw new SetupError(`${name} needs a list of one case or more.`);
  return cases.map((one: SourcedCase, index) => {
    try {
      if (!Array.isArray(one?.args) || !("expected" in one))
        throw new Error("It must be { args, expected }, with the list of the stub's arguments.");
      const { args, expected, id = String(index + 1) } = one;
      const output = outputFor(boundTo(definition, args), args);
      const [expectedJson, prompt] = [answerJson(output, expected), promptOf(definition, args)];
      return extend({ id, args, expected, output, expectedJson, prompt, key: promptKey(prompt) }, one);
    } catch (cause) {
      const id = one?.id === undefined ? "" : ` (${JSON.stringify(one.id)})`;
      const place = one?.source ?? `Case ${index + 1}${id}`;
      throw new SetupError(`${place} does not fit ${name}. ${messageOf(cause)}`, { cause });
    }
  });
}
