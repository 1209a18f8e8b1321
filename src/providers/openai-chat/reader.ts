import { isObject, type JsonObject } from "../../core/json.js";
import type { ModelReply, ModelRequest } from "../../core/model.js";
import type { ReplyReader } from "../http/transport.js";
import { parseExactly } from "../shared/exact-json.js";
import { reportedError } from "../shared/failure.js";
import { type Logprob, withTokens } from "../shared/probabilities.js";
import { keepState } from "../shared/provider-data.js";
import { ReasoningFilter } from "../shared/reasoning-filter.js";
import { REJECTED, type ReplyBuilder } from "../shared/reply-builder.js";
import { CallAssembler, type CallDelta } from "./calls.js";
import type { Preset, TextFilter } from "./preset.js";
import { type ChatUsage, readUsage } from "./usage.js";

interface Chunk {
  type?: string;
  text?: string;
  thinking?: Chunk[];
  signature?: string | null;
}

interface MessageDelta {
  content?: string | Chunk[] | null;
  refusal?: unknown;
  tool_calls?: CallDelta[] | null;
  reasoning?: unknown;
  reasoning_content?: unknown;
  reasoning_details?: JsonObject[] | null;
}

interface Choice {
  index?: number;
  delta?: MessageDelta;
  message?: MessageDelta;
  logprobs?: { content?: Logprob[] | null } | null;
  finish_reason?: string | null;
  error?: unknown;
}

interface Completion {
  id?: string;
  model?: string;
  object?: string;
  system_fingerprint?: unknown;
  choices?: Choice[] | null;
  usage?: ChatUsage | null;
  x_groq?: { usage?: ChatUsage | null };
  error?: unknown;
}

const COMPLETE = /^(stop|stop_sequence|end_turn|eos|eos_token|tool_calls?|tool_use|function_call)$/i;
const REFUSED = /^(content_filter|refusal|safety|recitation|prohibited_content)/i;
const FAILED = /error|abort|insufficient_system_resource/i;

export class ChatReader implements ReplyReader {
  private readonly content: ReasoningFilter;
  private readonly textCalls: TextFilter | undefined;
  private readonly chunks: Chunk[] = [];
  private readonly logprobs: Logprob[] = [];
  private calls: CallAssembler | undefined;
  private reason: string | undefined;
  private refusal = "";
  private readonly reasoning = { reasoning: "", reasoning_content: "", reasoning_details: [] as JsonObject[] };

  constructor(
    readonly reply: ReplyBuilder,
    private readonly name: string,
    private readonly preset: Preset,
    request: ModelRequest,
  ) {
    const calls = preset.textCalls && request.tools.length > 0 ? new preset.textCalls(reply, request.tools) : undefined;
    this.textCalls = calls;
    // Here as well as for every model, since reasoning has its own limit of length, and a call may follow it as text.
    this.content = new ReasoningFilter(
      (text) => (calls ? calls.add(text) : reply.addText(text)),
      (text) => reply.showReasoning(text),
    );
  }

  readEvent(chunk: Completion, source: string): boolean {
    this.read(chunk, source, false);
    return false;
  }

  isEmpty({ choices }: Completion): boolean {
    return !choices?.[0]?.finish_reason && !choices?.[0]?.delta?.content;
  }

  readWhole(completion: Completion, source: string): void {
    if (!completion.choices?.length && !completion.error) throw new Error(`the response has no choices: ${source}`);
    this.read(completion, source, true);
  }

  finish(): ModelReply {
    const { reason = "", refusal, preset } = this;
    if (REJECTED.test(reason)) return this.reply.reject(reason);
    if (FAILED.test(reason))
      throw reportedError({ message: `the reply ended with the reason "${reason}"`, type: reason });
    // An unknown reason is not trusted to mean that the reply is whole.
    const stop = refusal || REFUSED.test(reason) ? "refused" : COMPLETE.test(reason) ? "complete" : "truncated";
    this.content.finish(stop === "complete");
    this.textCalls?.finish(stop === "complete");
    this.reply.reasoning += this.content.reasoning;
    const finished = this.reply.finish(stop, refusal || this.reason);
    const fields = preset.replays?.filter((field) => this.reasoning[field].length > 0) ?? [];
    const extras = this.calls?.extras() ?? [];
    const { chunks } = this;
    if (fields.length > 0 || extras.length > 0 || chunks.length > 0) {
      const reasoning = Object.fromEntries(fields.map((field) => [field, this.reasoning[field]]));
      keepState(
        finished.message,
        { provider: preset.provider, name: this.name },
        { reasoning, extras, ...(chunks.length > 0 && { chunks }) },
      );
    }
    return withTokens(finished, this.logprobs);
  }

  private read(completion: Completion, source: string, isWhole: boolean): void {
    const { reply } = this;
    const usage = completion.usage ?? completion.x_groq?.usage;
    const choice = completion.choices?.[0];
    if (completion.error || completion.object === "error") throw reportedError(completion);
    if (choice?.error) throw reportedError(choice);
    reply.id ||= completion.id;
    reply.model ||= completion.model;
    if (usage) readUsage(usage, reply);
    reply.isFromOllama ||= completion.system_fingerprint === "fp_ollama";
    // With `n` above 1, the other choices are not this reply.
    if (!choice || (choice.index && !isWhole)) return;
    if (choice.finish_reason) this.reason = choice.finish_reason;
    if (reply.request.probabilities) for (const one of choice.logprobs?.content ?? []) this.logprobs.push(one);
    const delta = isWhole ? choice.message : choice.delta;
    if (!delta) return;
    const { content, refusal } = delta;
    if (delta.reasoning || delta.reasoning_content || delta.reasoning_details) this.readReasoning(delta, isWhole);
    if (typeof content === "string") this.content.add(content);
    else if (content) for (const part of content) this.readChunk(part, isWhole);
    if (typeof refusal === "string") this.refusal += this.hidden(refusal);
    if (delta.tool_calls) this.readCalls(delta.tool_calls, completion, source, isWhole);
  }

  private readChunk(chunk: Chunk, isWhole: boolean): void {
    if (chunk.type === "text") this.content.add(chunk.text ?? "");
    else if (chunk.type === "thinking") this.readThinking(chunk, isWhole);
    else this.hidden(JSON.stringify(chunk));
  }

  /** Mistral's reasoning. A streamed chunk comes in pieces, and its signature is valid only for the whole. */
  private readThinking(chunk: Chunk, isWhole: boolean): void {
    const pieces = Array.isArray(chunk.thinking) ? chunk.thinking : [];
    this.reply.countHidden(JSON.stringify(chunk.signature ?? "").length);
    const last = this.chunks.at(-1);
    const open = isWhole || last?.signature ? undefined : last;
    const thinking = open?.thinking ?? [];
    for (const piece of pieces) {
      const before = thinking.at(-1);
      if (piece.type === "text") this.reply.addReasoning(piece.text ?? "");
      else this.hidden(JSON.stringify(piece));
      if (piece.type === "text" && before?.type === "text" && !isWhole) before.text += piece.text ?? "";
      else thinking.push(piece);
    }
    if (open) Object.assign(open, chunk, { thinking });
    else this.chunks.push({ ...chunk, thinking });
  }

  private readCalls(deltas: CallDelta[], completion: Completion, source: string, isWhole: boolean): void {
    this.calls ??= new CallAssembler(this.reply);
    for (const [at, delta] of deltas.entries()) {
      let text = delta.function?.arguments ?? "";
      if (typeof text !== "string") {
        const [{ choices }, stringify] = parseExactly(source, completion);
        text = stringify(choices?.[0]?.[isWhole ? "message" : "delta"]?.tool_calls?.[at]?.function?.arguments);
      }
      this.calls.add(delta, text as string, isWhole);
    }
  }

  private readReasoning(delta: MessageDelta, isWhole: boolean): void {
    for (const field of ["reasoning", "reasoning_content"] as const) {
      const text = delta[field];
      if (typeof text === "string") this.reasoning[field] += text;
    }
    // A server may give the same text in each of the three fields.
    const shown =
      delta.reasoning_content ||
      delta.reasoning ||
      delta.reasoning_details?.map((detail) => detail?.text ?? detail?.summary).join("");
    if (typeof shown === "string") this.reply.addReasoning(shown);
    const details = this.reasoning.reasoning_details;
    for (const detail of delta.reasoning_details?.filter(isObject) ?? []) {
      this.hidden(JSON.stringify(detail));
      // A streamed block comes in pieces, and its signature is valid only for the whole.
      const last = isWhole ? undefined : details.at(-1);
      const field = detail.type === "reasoning.text" ? "text" : detail.type === "reasoning.summary" && "summary";
      if (field && last && last.type === detail.type && last.index === detail.index && !last.signature) {
        const joined = `${last[field] ?? ""}${detail[field] ?? ""}`;
        for (const [key, value] of Object.entries(detail)) last[key] ||= value;
        last[field] = joined;
      } else {
        details.push(detail);
      }
    }
  }

  private hidden(text: string): string {
    this.reply.countHidden(text.length);
    return text;
  }
}
