// The option `examples`: cases that are shown to the model as earlier turns of the conversation.
import { SetupError } from "../core/errors.js";
import type { Prompt } from "../prompt/prompt.js";
import type { Turn } from "../prompt/turn.js";
import type { Case, Examples } from "./case.js";
import type { StubDefinition } from "./definition.js";

interface Turns {
  turns: readonly Turn[];
  pendingTurns?: Promise<readonly Turn[]>;
}

/** A call's turns. The examples follow the system text and the template's own typed examples. */
export function renderTurns(
  definition: StubDefinition,
  args: unknown[],
  prompt: Prompt,
  examples: Examples<unknown[], unknown> | undefined,
): Turns {
  const turns = definition.messages(args, prompt);
  if (!examples) return { turns };
  const isPicked = typeof examples === "function";
  const refuse = (): never => {
    throw new SetupError(`The examples of ${definition.name} must be a list of { args, expected } that fit its types.`);
  };
  const write = (one: Case): Turn[] =>
    Array.isArray(one?.args) && (definition.answer === "value" || typeof one.expected === "string")
      ? [
          definition.messages(one.args, prompt).at(-1) as Turn,
          { role: "example", value: definition.exampleAnswer?.(one.args, one.expected) ?? one.expected, isPicked },
        ]
      : refuse();
  const at =
    turns.findLastIndex(({ role }) => role === "example") + 1 || turns.findIndex(({ role }) => role !== "system");
  const insert = (cases: unknown): Turn[] =>
    Array.isArray(cases) ? [...turns.slice(0, at), ...cases.flatMap(write), ...turns.slice(at)] : refuse();
  const cases = isPicked ? examples(...args) : examples;
  if (!(cases as PromiseLike<unknown>)?.then) return { turns: insert(cases) };
  const pendingTurns = Promise.resolve(cases).then(insert);
  // The call may fail for another reason before it waits for these.
  pendingTurns.catch(() => {});
  return { turns, pendingTurns };
}

/** The job, once an asynchronous function has picked its examples. */
export async function withPendingTurns<Job extends Turns>(job: Job): Promise<Job> {
  return { ...job, turns: (await job.pendingTurns) ?? job.turns };
}
