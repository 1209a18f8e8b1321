import type { Contract } from "../codec/contract.js";
import type { Passages } from "../codec/quoted-text.js";
import type { Model } from "../core/model.js";
import type { AnyFunction } from "../core/types.js";
import type { Prompt } from "../prompt/prompt.js";
import type { Turn } from "../prompt/turn.js";
import type { Tool } from "../tools/tool.js";
import type { HandedCalls, Job } from "./job.js";
import type { Options } from "./options.js";

/** What the build generates for a stub. Its fields are part of `CODE_FORMAT`. */
export interface StubDefinition {
  name: string;
  description?: string;
  /** Where each parameter stands in a call's arguments: its index, and then the keys that a pattern takes. */
  parameters?: Record<string, (number | string)[]>;
  /** The one that takes all arguments from its index on. */
  restParameter?: string;
  /** Only with a `Passage`: the value that stands for an example's answer, which is written from that example's text. */
  exampleAnswer?(args: unknown[], expected: unknown): unknown;
  /** The type of the answer; for a stream of items, of their list; for text or only tool calls, `string`. */
  output: Contract;
  answer: "value" | "text" | "none";
  calls?: HandedCalls;
  /** Its `ToolCall` type lists its tools, so no option may add one. */
  hasTypedCalls?: boolean;
  /** Gives what a streaming stub returns. Named by the generated code, so that other bundles hold no streaming. */
  stream?: (job: () => Job) => unknown;
  messages(args: unknown[], prompt: Prompt): Turn[];
  /** A hash of the template, and the values of its module that it shows. A calibration knows its prompt by these. */
  promptHash?: string;
  promptValues?(): unknown[];
  /** The arguments that `OneOf` names. */
  choices?(args: unknown[]): Record<string, unknown>;
  tools?(): Tool[];
  check?(value: unknown, args: unknown[]): unknown;
  /** The function of `check`. A stub runs there as it does as a tool. */
  checkStub?(): AnyFunction;
  /** Of a generic stub: the definition for one call, with its type parameters bound to their schemas. */
  bind?(definition: StubDefinition, args: unknown[]): StubDefinition;
  /** Once bound: the texts that its quotes are from, by parameter. */
  quoted?: ReadonlyMap<string, { passages: Passages }>;
  model?(): Model;
  examples?(): Options["examples"];
  options?: Pick<Options, "retries" | "maxSteps" | "temperature" | "maxTokens" | "reasoning" | "cache">;
}
