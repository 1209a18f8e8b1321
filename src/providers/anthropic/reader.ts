import type { AssistantMessage } from "../../core/messages.js";
import type { ModelReply, ModelRequest } from "../../core/model.js";
import type { ReplyReader } from "../http/transport.js";
import { argumentsObject, wantsText } from "../shared/body.js";
import { parseExactly } from "../shared/exact-json.js";
import { reportedError } from "../shared/failure.js";
import { keepState, type Owner, stateOf } from "../shared/provider-data.js";
import { type Call, REJECTED, type ReplyBuilder } from "../shared/reply-builder.js";
import { keepSources } from "../shared/sources.js";
import { type AnthropicState, type Block, citedAnswer, isSearch, lastAnswer, pagesIn } from "./blocks.js";

interface Tokens {
  input_tokens?: number | null;
  cache_creation_input_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  output_tokens?: number | null;
  output_tokens_details?: { thinking_tokens?: number } | null;
  server_tool_use?: { web_search_requests?: number } | null;
  iterations?: (Tokens & { type?: string })[] | null;
}

interface Ending {
  stop_reason?: string | null;
  stop_details?: { explanation?: string | null; category?: string | null } | null;
}

interface MessageObject extends Ending {
  id?: string;
  model?: string;
  content?: Block[];
  usage?: Tokens;
  error?: unknown;
}

interface BlockDelta extends Ending {
  type?: string;
  text?: string;
  partial_json?: string;
  thinking?: string;
  signature?: string;
  citation?: unknown;
}

interface StreamEvent {
  type?: string;
  index?: number;
  message?: MessageObject;
  content_block?: Block;
  delta?: BlockDelta;
  usage?: Tokens;
  error?: unknown;
}

interface Slot {
  block: Block;
  call?: Call;
  /** The streamed input of a tool that the server runs itself. */
  json: string;
}

const STOPS: Record<string, ModelReply["stop"]> = {
  end_turn: "complete",
  tool_use: "complete",
  stop_sequence: "complete",
  refusal: "refused",
  pause_turn: "paused",
  compaction: "paused",
};

export class MessagesReader implements ReplyReader {
  private readonly slots = new Map<number, Slot>();
  private readonly tokens: Tokens = {};
  private ending: Ending = {};
  /** The block that the latest text was in. */
  private writing: Block | undefined;

  constructor(
    readonly reply: ReplyBuilder,
    private readonly owner: Owner,
    private readonly request: ModelRequest,
  ) {}

  readEvent(event: StreamEvent, source: string): boolean {
    const { type, index = 0, delta } = event;
    if (type === "content_block_delta" && delta) {
      this.extend(this.slots.get(index) ?? this.open(index, { type: "text", text: "" }), delta);
    } else if (type === "content_block_start" && event.content_block) {
      this.reply.countHidden(source.length);
      this.openWhole(index, source, event, (exact) => exact.content_block);
    } else if (type === "message_start" && event.message) {
      this.begin(event.message);
    } else if (type === "message_delta") {
      if (delta?.stop_reason) this.ending = delta;
      this.count(event.usage);
    } else if (type === "error" || event.error) {
      throw reportedError(event);
    }
    return type === "message_stop";
  }

  readWhole(message: MessageObject, source: string): void {
    if (message.error) throw reportedError(message);
    if (!Array.isArray(message.content)) throw new Error(`the response has no content: ${source}`);
    this.begin(message);
    this.ending = message;
    for (const index of message.content.keys())
      this.openWhole(index, source, message, (exact) => exact.content?.[index]);
  }

  finish(): ModelReply {
    const { stop_reason: reason, stop_details: details } = this.ending;
    const stop = STOPS[reason ?? ""] ?? "truncated";
    if (reason && REJECTED.test(reason)) return this.reply.reject(reason);
    // What came before the last search is no typed answer, even if no text follows it.
    const ending = [...this.slots.values()].findLast(({ block }) => isSearch(block) || block.text?.trim());
    const isDraft = !wantsText(this.request) && ending && isSearch(ending.block) && this.reply.calls.length === 0;
    if (isDraft) this.reply.startAnswer();
    const finished = this.reply.finish(stop, details?.explanation ?? details?.category ?? reason ?? undefined);
    const blocks = [...this.slots.values()]
      .map(({ block, call, json }) =>
        call || json ? { ...block, input: argumentsObject(call?.arguments ?? json) } : block,
      )
      // Thinking that was cut off has no signature, and would be refused.
      .filter((block) => block.type !== "thinking" || stop === "complete" || block.signature);
    // A citation can come after its text, so only now is it sure which blocks belong together.
    const last = lastAnswer(blocks);
    const turn = [...this.pausedBlocks(), ...blocks];
    const isSplit = stop === "paused" || turn.length > blocks.length;
    const cited = wantsText(this.request) ? citedAnswer(turn, isSplit) : undefined;
    // The reply that ends the turn has all of a cited text, so one that pauses has none.
    const answer = isDraft || (cited && stop === "paused") ? "" : cited;
    if (stop !== "paused") keepSources(finished.message, ...pagesIn(turn));
    if (answer || last.length > 0) finished.message.content = answer ?? last.map((block) => block.text).join("");
    if (cited || blocks.some(({ type }) => type !== "text" && type !== "tool_use")) {
      keepState(finished.message, this.owner, { blocks, ...(answer !== undefined && { answer }) });
    }
    return finished;
  }

  /** The start of this turn, if the server paused it. */
  private pausedBlocks(): Block[] {
    const { messages } = this.request;
    return messages
      .slice(messages.findLastIndex(({ role }) => role !== "assistant") + 1)
      .flatMap((message) => stateOf<AnthropicState>(message as AssistantMessage, this.owner)?.blocks ?? []);
  }

  private begin(message: MessageObject): void {
    this.reply.id = message.id;
    this.reply.model = message.model;
    // Claude's ids are not hexadecimal, and its messages always have this field.
    this.reply.isFromOllama = /^msg_[\da-f]{24}$/.test(`${message.id}`) && !("stop_sequence" in message);
    this.count(message.usage);
  }

  /** Later counts replace earlier ones, and may leave some out. */
  private count(usage: Tokens | undefined): void {
    const given = Object.entries(usage ?? {}).filter(([, count]) => count !== null);
    const tokens: Tokens = Object.assign(this.tokens, Object.fromEntries(given));
    // The totals leave out what the server spent on a compaction, or on an advisor.
    const extra = tokens.iterations?.filter(({ type }) => type === "compaction" || type === "advisor_message") ?? [];
    const total = (name: keyof Tokens & `${string}_tokens`): number | null | undefined =>
      extra.reduce((sum, step) => (sum ?? 0) + (step[name] ?? 0), tokens[name]);
    const cacheReadTokens = total("cache_read_input_tokens");
    const cacheWriteTokens = total("cache_creation_input_tokens");
    this.reply.setUsage({
      inputTokens: (total("input_tokens") ?? 0) + (cacheReadTokens ?? 0) + (cacheWriteTokens ?? 0),
      outputTokens: total("output_tokens"),
      cacheReadTokens,
      cacheWriteTokens,
      reasoningTokens: tokens.output_tokens_details?.thinking_tokens,
      webSearches: tokens.server_tool_use?.web_search_requests || undefined,
    });
  }

  private open(index: number, block: Block): Slot {
    const call = block.type === "tool_use" ? this.reply.startCall(block.id ?? "", block.name ?? "") : undefined;
    const slot = { block, call, json: "" };
    this.slots.set(index, slot);
    return slot;
  }

  /** Opens a block with what it already holds. In a stream, a call's `input` starts as `{}`, and deltas follow. */
  private openWhole<Body>(index: number, source: string, body: Body, pick: (body: Body) => Block | undefined): void {
    const block = pick(body);
    if (!block) return;
    const { call } = this.open(index, block);
    this.addText(block, block.text ?? "");
    this.reply.addReasoning(block.thinking ?? "");
    if (call && Object.keys(block.input ?? {}).length > 0) {
      const [exact, stringify] = parseExactly(source, body);
      this.reply.addArguments(call, stringify(pick(exact)?.input));
    }
  }

  private addText(block: Block, text: string): void {
    if (block !== this.writing && text.trim()) {
      const blocks = [...this.slots.values()].map((slot) => slot.block);
      if (this.writing && lastAnswer(blocks)[0] === block) this.reply.startAnswer();
      this.writing = block;
    }
    this.reply.addText(text);
  }

  private extend(slot: Slot, delta: BlockDelta): void {
    const { text, partial_json: json, thinking, signature, citation } = delta;
    const { block, call } = slot;
    if (delta.type === "compaction_delta") {
      this.reply.countHidden(JSON.stringify(delta).length);
      Object.assign(block, delta, { type: block.type });
    } else if (text !== undefined) {
      block.text = (block.text ?? "") + text;
      this.addText(block, text);
    } else if (thinking !== undefined) {
      block.thinking = (block.thinking ?? "") + thinking;
      this.reply.addReasoning(thinking);
    } else if (call) {
      this.reply.addArguments(call, json ?? "");
    } else {
      this.reply.countHidden((json ?? signature ?? JSON.stringify(citation ?? "")).length);
      if (json) slot.json += json;
      if (signature) block.signature = signature;
      if (citation) block.citations = [...((block.citations as unknown[] | null) ?? []), citation];
    }
  }
}
