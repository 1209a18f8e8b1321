// Keeps a case's answer out of the prompt on which that case is scored.
import type { Case } from "../call/examples.js";
import type { Options } from "../call/options.js";
import { resolveOptions } from "../call/resolve-options.js";
import type { Stub } from "../call/stub.js";
import type { UserMessage } from "../core/messages.js";
import type { Turn } from "../prompt/turn.js";
import { type CheckedCase, promptKey, promptOf } from "./cases.js";
import { filteredPicks } from "./nearest.js";

/** By the `examples` of a tuning: the `argsHash` of each case from which a teacher wrote its instructions. */
export const taughtCases = new WeakMap<object, readonly string[]>();

export class HoldOut {
  private readonly examples: Options["examples"];
  private readonly promptKeys = new WeakMap<Case, string>();

  constructor(private readonly stub: Stub) {
    this.examples = resolveOptions(stub.configured, stub.definition).settings.examples;
  }

  /** Instructions cannot be taken apart, so the cases that they were written from are not scored. */
  untaught(cases: readonly CheckedCase[]): CheckedCase[] {
    const hashes = new Set(taughtCases.get(this.examples ?? {}));
    const taught = new Set(cases.filter(({ summary }) => hashes.has(summary.argsHash ?? "")).map(({ key }) => key));
    return cases.filter(({ key }) => !taught.has(key));
  }

  /** The stub, without any example that has this case's prompt. */
  stubFor({ key }: CheckedCase): Stub {
    const { definition, configured } = this.stub;
    return {
      definition: { ...definition, messages: (args, prompt) => withoutExample(definition.messages(args, prompt), key) },
      configured: { ...configured, examples: this.examplesWithout(key) },
    };
  }

  private examplesWithout(key: string): Options["examples"] {
    const { examples, promptKeys, stub } = this;
    const isOther = (example: Case): boolean => {
      // The call says what is wrong with it.
      if (!Array.isArray(example?.args)) return true;
      if (!promptKeys.has(example)) promptKeys.set(example, promptKey(promptOf(stub.definition, example.args)));
      return promptKeys.get(example) !== key;
    };
    const others = <Cases>(cases: Cases): Cases => (Array.isArray(cases) ? (cases.filter(isOther) as Cases) : cases);
    if (typeof examples !== "function") return others(examples);
    const pick = filteredPicks.get(examples);
    return async (...args: unknown[]) => (pick ? pick(args, isOther) : others(await examples(...args)));
  }
}

/** Of the examples that are written in the stub's comment, each a question and its answer. */
function withoutExample(turns: Turn[], key: string): Turn[] {
  const asksTheSame = (at: number): boolean =>
    turns[at]?.role === "user" && turns[at + 1]?.role === "example" && promptKey(turns[at] as UserMessage) === key;
  return turns.filter((_, at) => !asksTheSame(at) && !asksTheSame(at - 1));
}
