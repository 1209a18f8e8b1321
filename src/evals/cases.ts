// Cases, checked against a stub before any call is paid for.
import { digest, writeArgument } from "../bulk/key.js";
import type { StubDefinition } from "../call/definition.js";
import type { Case } from "../call/examples.js";
import { outputFor } from "../call/output.js";
import { boundTo } from "../call/stub.js";
import { encodeValue, NEUTRAL } from "../codec/encode/encode.js";
import { messageOf, SetupError } from "../core/errors.js";
import type { Json } from "../core/json.js";
import type { UserMessage } from "../core/messages.js";
import type { BoundContract } from "../function-schema/function-schema.js";
import { Prompt } from "../prompt/prompt.js";

export interface CheckedCase extends Case {
  id: string;
  output: BoundContract;
  expectedJson: Json;
  prompt: UserMessage;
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

export function answerJson(output: BoundContract, value: unknown): Json {
  return JSON.parse(JSON.stringify(encodeValue(output.encode, value, NEUTRAL) ?? null));
}

export function checkCases(definition: StubDefinition, cases: readonly Case[]): CheckedCase[] {
  const { name, calls } = definition;
  if (calls) throw new SetupError(`${name} returns tool calls, and only a value or text can be scored.`);
  if (!Array.isArray(cases) || cases.length === 0) throw new SetupError(`${name} needs a list of one case or more.`);
  const counts = new Map<string, number>();
  return cases.map((one: Case, index) => {
    try {
      if (!Array.isArray(one?.args) || !("expected" in one))
        throw new Error("It must be { args, expected }, with the list of the stub's arguments.");
      const { args, expected } = one;
      // Not of the prompt, which is what changes between two reports.
      const id = String(one.id ?? digest(JSON.stringify(args.map(writeArgument))).slice(0, 10));
      const count = (counts.get(id) ?? 0) + 1;
      counts.set(id, count);
      if (count > 1 && one.id !== undefined) throw new Error("An earlier case has that id.");
      const output = outputFor(boundTo(definition, args), args);
      const [expectedJson, prompt] = [answerJson(output, expected), promptOf(definition, args)];
      return { id: count > 1 ? `${id}#${count}` : id, args, expected, output, expectedJson, prompt };
    } catch (cause) {
      const id = one?.id === undefined ? "" : ` (${JSON.stringify(one.id)})`;
      throw new SetupError(`Case ${index + 1}${id} does not fit ${name}. ${messageOf(cause)}`, { cause });
    }
  });
}
