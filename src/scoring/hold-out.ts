// Keeps a case's answer out of the prompt on which that case is scored.
import type { Case } from "../call/case.js";
import { leavesOf, mapLeaves } from "../call/compose.js";
import type { StubDefinition } from "../call/definition.js";
import type { Options } from "../call/options.js";
import { resolveOptions } from "../call/resolve-options.js";
import type { Stub } from "../call/stub.js";
import type { UserMessage } from "../core/messages.js";
import type { Turn } from "../prompt/turn.js";
import { promptKey, promptOf, type ScorableCase } from "./cases.js";

/** By the `examples` of a tuning: whether a teacher wrote its instructions from the case with these arguments. */
export const taughtCases = /* @__PURE__ */ new WeakMap<object, (args: readonly unknown[]) => boolean>();

export interface Picker {
  /** What it picks from, and how. */
  data: unknown;
  /** Its search with a filter, so that a case that is left out makes room for the next. */
  pick(args: readonly unknown[], isAllowed?: (one: Case) => boolean): Case[] | Promise<Case[]>;
}

/** By a function from `nearest`. */
export const pickers = /* @__PURE__ */ new WeakMap<object, Picker>();

/** By a copy of a generated stub that lacks one case's answer: the stub itself. */
export const heldOutFrom = /* @__PURE__ */ new WeakMap<Stub, Stub>();

export class HoldOut {
  /** The examples of each generated stub that the stub is made of. */
  private readonly examples: Map<Stub, Options["examples"]>;
  private readonly promptKeys = new Map<StubDefinition, WeakMap<Case, string>>();

  constructor(private readonly stub: Stub) {
    const examplesOf = ({ configured, definition }: Stub): Options["examples"] =>
      resolveOptions(configured, definition).settings.examples;
    this.examples = new Map(leavesOf(stub).map((leaf) => [leaf, examplesOf(leaf)]));
  }

  /** Instructions cannot be taken apart, so the cases that they were written from are not scored. */
  untaught<C extends ScorableCase>(cases: readonly C[]): C[] {
    const tests = [...this.examples.values()].flatMap((examples) => taughtCases.get(examples ?? {}) ?? []);
    const taught = new Set(cases.filter(({ args }) => tests.some((isTaught) => isTaught(args))).map(({ key }) => key));
    return cases.filter(({ key }) => !taught.has(key));
  }

  /** The stub, without any example that has this case's prompt. */
  stubFor({ key, args }: ScorableCase): Stub {
    return mapLeaves(this.stub, (leaf) => {
      const { definition, configured } = leaf;
      // Another part may have another prompt for the same arguments.
      const isFirst = definition.messages === this.stub.definition.messages;
      const own = isFirst ? key : keyOrNone(definition, args);
      const copy: Stub = {
        ...leaf,
        definition: {
          ...definition,
          messages: (args, prompt) => withoutExample(definition.messages(args, prompt), own),
        },
        configured: { ...configured, examples: this.examplesWithout(leaf, own) },
      };
      heldOutFrom.set(copy, leaf);
      return copy;
    });
  }

  private examplesWithout(leaf: Stub, key: string): Options["examples"] {
    const examples = this.examples.get(leaf);
    const keys = this.promptKeys.get(leaf.definition) ?? new WeakMap<Case, string>();
    this.promptKeys.set(leaf.definition, keys);
    const isOther = (example: Case): boolean => {
      // The call says what is wrong with it.
      if (!Array.isArray(example?.args)) return true;
      if (!keys.has(example)) keys.set(example, promptKey(promptOf(leaf.definition, example.args)));
      return keys.get(example) !== key;
    };
    const others = <Cases>(cases: Cases): Cases => (Array.isArray(cases) ? (cases.filter(isOther) as Cases) : cases);
    if (typeof examples !== "function") return others(examples);
    const pick = pickers.get(examples)?.pick;
    return async (...args: unknown[]) => (pick ? pick(args, isOther) : others(await examples(...args)));
  }
}

/** A part with other parameters has no prompt for a case's arguments. */
function keyOrNone(definition: StubDefinition, args: readonly unknown[]): string {
  try {
    return promptKey(promptOf(definition, args));
  } catch {
    return "";
  }
}

/** Of the examples that are written in the stub's comment, each a question and its answer. */
function withoutExample(turns: Turn[], key: string): Turn[] {
  const asksTheSame = (at: number): boolean =>
    turns[at]?.role === "user" && turns[at + 1]?.role === "example" && promptKey(turns[at] as UserMessage) === key;
  return turns.filter((_, at) => !asksTheSame(at) && !asksTheSame(at - 1));
}
