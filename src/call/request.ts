import { type Dialect, type DialectName, type Lowered, lowerOnce } from "../core/dialect.js";
import type { JsonSchema } from "../core/json.js";
import type { Message } from "../core/messages.js";
import type { Mode, Model, ModelRequest, SentSchema } from "../core/model.js";
import { type BoundContract, parseSettings, serializeReply } from "../function-schema/function-schema.js";
import type { Example, Turn } from "../prompt/turn.js";
import type { ParseSettings } from "../reply/parse.js";
import type { Tool } from "../tools/tool.js";
import type { Job } from "./job.js";
import { shortenResult } from "./shorten.js";

/** A job, shaped for one model. */
export interface Prepared {
  /** The job's own messages, with examples written out. */
  opening: Message[];
  /** The same with the instructions, as they are sent. */
  prompt: Message[];
  /** How to read the answer. */
  settings: ParseSettings;
  /** The dialect of the answer. */
  dialect: DialectName;
  returnTool: string | undefined;
  /** The dialect of a tool's arguments. */
  dialectOf(tool: string): DialectName;
  request(later: readonly Message[], signal: AbortSignal | undefined): ModelRequest;
}

/** Providers refuse a tool call that has no result, and the return tool is no exception. */
export const ACCEPTED = "Accepted.";

/** Lowers the schemas of one request in turn. One that would go past the request's budget is sent as it is. */
export function lowerInTurn(dialect: Dialect): (schema: JsonSchema) => Lowered {
  const strictSchemas: JsonSchema[] = [];
  return (schema) => {
    const lowered = lowerOnce(dialect, schema);
    if (!lowered.strict) return lowered;
    const excess = dialect.overBudget?.([...strictSchemas, lowered.schema]);
    if (excess) return { schema, strict: false, reasons: [excess], changes: [] };
    strictSchemas.push(lowered.schema);
    return lowered;
  };
}

function asItIs({ name, description, parameters }: BoundContract | Tool): SentSchema {
  return { name, ...(description !== undefined && { description }), parameters, strict: false };
}

export function prepare(job: Job, model: Model): Prepared {
  const { output, settings: options } = job;
  const mode = model.mode === "native" && model.formatExcludesTools && job.tools.length > 0 ? "tool" : model.mode;
  const dialect = (output && model.dialect.forAnswer?.(output.parameters)) ?? model.dialect;
  const lower = lowerInTurn(dialect);
  const send = (source: BoundContract | Tool): SentSchema => {
    const { schema, strict } = lower(source.parameters);
    return strict ? { ...asItIs(source), parameters: schema, strict } : asItIs(source);
  };
  const answer = output && (mode === "prompt" ? asItIs(output) : send(output));
  const tools = job.tools.map((tool) => tool["declaim.tool"].forProvider?.(model) ?? send(tool));
  const returnTool = answer && mode === "tool" ? asReturnTool(answer, tools) : undefined;
  if (returnTool) tools.push(returnTool);

  const dialectOf = (sent: SentSchema | undefined): DialectName => (sent?.strict ? dialect.name : "neutral");
  const settings = parseSettings(output, { dialect: dialectOf(answer), limits: options.limits, prose: options.prose });
  const serialize = output && ((value: unknown): string => serializeReply(output, value, settings));
  const opening = job.isChat ? (job.turns as Message[]) : writeExamples(job.turns, serialize, returnTool?.name);
  const mustCall = returnTool !== undefined || (!output && !job.allowsText);
  const instruction = [options.instructions, instructionFor(model, mode, returnTool ?? answer, mustCall)]
    .filter(Boolean)
    .join("\n\n");
  const instructed = instruction ? withInstruction(opening, instruction) : opening;
  // `history` does this for the messages that it keeps, so that a turn takes no longer in a long chat.
  const shorten = (messages: Message[]): Message[] =>
    options.history ? messages : messages.map((message) => shortenResult(message, options.limits?.maxToolResult));

  return {
    opening,
    prompt: instructed,
    settings,
    dialect: dialectOf(answer),
    returnTool: returnTool?.name,
    dialectOf: (name) => dialectOf(tools.find((tool) => tool.name === name)),
    request: (later, signal) => ({
      messages: shorten([...instructed, ...later]),
      format: mode === "native" ? answer : undefined,
      expectsJson: answer && mode === "prompt" ? true : undefined,
      tools,
      toolChoice: mustCall && !model.cannotForceTools ? "required" : undefined,
      singleCall: job.calls === "one" || (returnTool && tools.length === 1) ? true : undefined,
      temperature: options.temperature,
      maxTokens: options.maxTokens,
      reasoning: options.reasoning,
      cache: options.cache ? { fixedMessages: fixedLength(instructed, job, returnTool !== undefined) } : undefined,
      providerOptions: options.providerOptions,
      signal,
      // Set as the request is sent. A copy that gains a key is much slower to make than one that changes it.
      onRetry: undefined,
      maxLength: settings.maxLength,
      serialize,
    }),
  };
}

/** The system text, and a stub's examples. A chat has none: all that follows is its conversation. */
function fixedLength(messages: readonly Message[], { turns, isChat }: Job, hasReturnTool: boolean): number {
  const system = [...messages, undefined].findIndex((message) => message?.role !== "system");
  if (isChat) return system;
  const picked = turns.filter((turn) => (turn as Example).isPicked);
  const fixed = picked.length > 0 ? turns.slice(0, turns.indexOf(picked[0] as Turn)) : turns;
  const lastIndexOf = (role: string): number => fixed.findLastIndex((turn) => turn.role === role);
  const last = lastIndexOf("example") < 0 ? lastIndexOf("assistant") : lastIndexOf("example");
  // With a return tool, an example is two messages.
  const later = turns.length - 1 - last + (hasReturnTool ? picked.length : 0);
  return last < 0 ? system : messages.length - later;
}

function asReturnTool(answer: SentSchema, tools: SentSchema[]): SentSchema {
  let { name } = answer;
  for (let count = 1; tools.some((tool) => tool.name === name); count++)
    name = `${answer.name.slice(0, 54)}_result${count}`;
  return { ...answer, name, description: answer.description ?? "Gives the final answer." };
}

export function writeExamples(
  turns: readonly Turn[],
  serialize: ((value: unknown) => string) | undefined,
  returnTool?: string,
): Message[] {
  // `flatMap` is slow, and most calls have no example.
  if (turns.every((turn) => turn.role !== "example")) return [...turns] as Message[];
  return turns.flatMap((turn, index): Message | Message[] => {
    if (turn.role !== "example") return turn;
    const text = serialize ? serialize(turn.value) : String(turn.value);
    if (returnTool === undefined) return { role: "assistant", content: text };
    const id = `example_${index}`;
    return [
      { role: "assistant", content: "", toolCalls: [{ id, name: returnTool, arguments: text }] },
      { role: "tool", toolCallId: id, name: returnTool, content: ACCEPTED },
    ];
  });
}

function instructionFor(
  model: Model,
  mode: Mode,
  answer: SentSchema | undefined,
  mustCall: boolean,
): string | undefined {
  if (mustCall) {
    if (!model.cannotForceTools) return undefined;
    return answer ? `Give your final answer by calling the tool "${answer.name}".` : "Answer by calling a tool.";
  }
  if (!answer || (mode === "native" && !model.hidesSchema)) return undefined;
  const about = answer.description === undefined ? "" : ` (${answer.description})`;
  return `Give your final answer as one JSON object${about}, and nothing else. It must fit this JSON Schema:\n${JSON.stringify(answer.parameters)}`;
}

/** Many chat templates take one system message only, at the start. */
export function withInstruction(messages: Message[], instruction: string): Message[] {
  const [first, ...rest] = messages;
  if (first?.role !== "system") return [{ role: "system", content: instruction }, ...messages];
  return [{ role: "system", content: `${first.content}\n\n${instruction}` }, ...rest];
}
