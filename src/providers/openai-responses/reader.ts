import type { ModelReply } from "../../core/model.js";
import type { ReplyReader } from "../http/transport.js";
import { searchOf, wantsText } from "../shared/body.js";
import { reportedError } from "../shared/failure.js";
import { type Logprob, withTokens } from "../shared/probabilities.js";
import { keepState, type Owner } from "../shared/provider-data.js";
import type { Call, ReplyBuilder } from "../shared/reply-builder.js";
import { keepSources } from "../shared/sources.js";
import { MarkFilter } from "./citation-marks.js";
import { type Item, isAnswer, isSearch, pagesIn, reasoningOf, textOf } from "./items.js";

interface ResponseObject {
  id?: string;
  model?: string;
  status?: string;
  incomplete_details?: { reason?: string } | null;
  error?: unknown;
  output?: Item[];
  max_output_tokens?: number | null;
  tool_usage?: { web_search?: { num_requests?: number } | null } | null;
  usage?: {
    input_tokens?: number;
    input_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
    output_tokens?: number;
    output_tokens_details?: { reasoning_tokens?: number } | null;
  } | null;
}

interface StreamEvent {
  type?: string;
  output_index?: number;
  summary_index?: number;
  delta?: string;
  logprobs?: Logprob[] | null;
  item?: Item;
  response?: ResponseObject;
  error?: unknown;
}

interface Slot {
  item: Item;
  isDone: boolean;
  call?: Call;
  /** Whether it is a call that came before. */
  isRepeat?: boolean;
  /** How much of its text, arguments or reasoning has been passed on. */
  given: number;
  marks?: MarkFilter;
}

export class ResponsesReader implements ReplyReader {
  private readonly slots = new Map<number, Slot>();
  /** The message that the latest text was in. */
  private writing: Slot | undefined;
  private readonly streamed: Logprob[] = [];
  private final: ResponseObject | undefined;

  constructor(
    readonly reply: ReplyBuilder,
    private readonly owner: Owner,
  ) {}

  readEvent(event: StreamEvent, source: string): boolean {
    const { output_index: index = 0, delta, item, response } = event;
    switch (event.type) {
      case "response.output_text.delta":
        this.extend(this.slots.get(index) ?? this.open(index, { type: "message" }), delta ?? "");
        if (event.logprobs) this.streamed.push(...event.logprobs);
        return false;
      case "response.reasoning_summary_part.added":
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
      case "response.function_call_arguments.delta": {
        const slot = this.slots.get(index);
        if (slot) this.extend(slot, delta ?? (event.summary_index ? "\n\n" : ""));
        return false;
      }
      case "response.output_item.added":
        if (item) this.open(index, item);
        return false;
      case "response.output_item.done":
        if (item?.type !== "function_call" && item?.type !== "message") this.reply.countHidden(source.length);
        if (item) this.close(index, item);
        return false;
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        this.end({ status: event.type.slice("response.".length), ...response });
        return true;
      default:
        if (event.type === "error" || event.error) throw reportedError(event);
        if (typeof delta === "string") this.reply.countHidden(delta.length);
        return false;
    }
  }

  readWhole(response: ResponseObject, source: string): void {
    if (!response.output && !response.error) throw new Error(`the response has no output: ${source}`);
    this.end(response);
  }

  finish(): ModelReply {
    const all = [...this.slots.values()].filter((slot) => !slot.isRepeat).map((slot) => slot.item);
    // An item can come twice, and is refused if it goes back twice.
    const items = all.filter(({ id }, at) => !id || all.findLastIndex((other) => other.id === id) === at);
    const refusal = items.flatMap((item) => item.content ?? []).find((part) => part.type === "refusal");
    const reason = this.final?.incomplete_details?.reason ?? this.final?.status;
    const stop = refusal || reason === "content_filter" ? "refused" : reason === "completed" ? "complete" : "truncated";
    // What came before the last search is no typed answer, even if no text follows it.
    const ending = items.findLast((item) => isSearch(item) || (isAnswer(item) && textOf(item).trim()));
    const isDraft = !wantsText(this.reply.request) && ending && isSearch(ending) && this.reply.calls.length === 0;
    if (isDraft) this.reply.startAnswer();
    const finished = this.reply.finish(stop, refusal?.refusal ?? reason);
    const { message } = finished;
    keepSources(message, ...pagesIn(items));
    if (items.some((item) => item.phase || (item.type !== "message" && item.type !== "function_call"))) {
      const hadMarks = this.writing?.marks && message.content !== textOf(this.writing.item);
      keepState(message, this.owner, { items, ...(hadMarks && { answer: message.content }) });
    }
    if (!this.reply.request.probabilities) return finished;
    // Those of a stream's deltas have no bytes.
    const whole = this.writing?.item.content?.flatMap(({ logprobs }) => logprobs ?? []);
    return withTokens(finished, whole?.length ? whole : this.streamed);
  }

  private open(index: number, item: Item): Slot {
    this.reply.countHidden(100);
    const { type, id, call_id: callId = "", name = "" } = item;
    const isCall = type === "function_call";
    const isSame = (other: Slot): boolean => other.item.id === id && other.item.call_id === callId;
    const isRepeat = isCall && Boolean(id) && [...this.slots.values()].some((other) => other.isDone && isSame(other));
    const call = isCall && !isRepeat ? this.reply.startCall(callId, name) : undefined;
    const { request } = this.reply;
    // With no search, such characters are the user's own: icon fonts have them.
    const maySearch = searchOf(request) || [...this.slots.values()].some((other) => isSearch(other.item));
    const marks = maySearch ? new MarkFilter(isCall || !wantsText(request)) : undefined;
    const slot = { item, isDone: false, call, isRepeat, given: 0, marks };
    this.slots.set(index, slot);
    return slot;
  }

  private extend(slot: Slot, piece: string): void {
    slot.given += piece.length;
    const text = slot.marks?.add(piece, slot.isDone) ?? piece;
    if (slot.call) this.reply.addArguments(slot.call, text);
    else if (isAnswer(slot.item)) this.addText(slot, text);
    else if (slot.item.type === "reasoning") this.reply.addReasoning(text);
    else this.reply.countHidden(text.length);
  }

  /** Of several messages, the last is the answer. */
  private addText(slot: Slot, text: string): void {
    if (slot !== this.writing && text.trim()) {
      if (this.writing) this.reply.startAnswer();
      this.writing = slot;
    }
    this.reply.addText(text);
  }

  private close(index: number, item: Item): void {
    const slot = this.slots.get(index) ?? this.open(index, item);
    if (slot.isDone) return;
    slot.item = item;
    slot.isDone = true;
    const text = item.type === "reasoning" ? reasoningOf(item) : (item.arguments ?? textOf(item));
    this.extend(slot, text.slice(slot.given));
  }

  private end(response: ResponseObject): void {
    if (response.error || response.status === "failed") throw reportedError(response.error ?? "the response failed");
    const { reply } = this;
    const output = response.output ?? [];
    // Only an item's own `done` event is sure to hold all of its encrypted reasoning, so those take precedence.
    const seen = new Set([...this.slots.values()].filter((slot) => slot.isDone).map((slot) => slot.item.id));
    for (const [index, item] of output.entries()) if (!item.id || !seen.has(item.id)) this.close(index, item);
    this.final = response;
    reply.id = response.id;
    reply.model = response.model;
    const { usage, max_output_tokens: most } = response;
    // Its mark is a short number for an id, beside a field of Chat Completions.
    reply.isFromOllama = /^resp_\d{1,6}$/.test(`${response.id}`) && "frequency_penalty" in response;
    // It also says "completed" of a reply that reached the limit.
    if (reply.isFromOllama && most && Number(usage?.output_tokens) >= most)
      this.final = { incomplete_details: { reason: "max_output_tokens" } };
    // Opening a page is no search, and has no fee.
    const searches = [...this.slots.values()].filter(
      ({ item }) => isSearch(item) && item.status !== "failed" && (item.action?.type ?? "search") === "search",
    );
    reply.setUsage({
      inputTokens: usage?.input_tokens,
      outputTokens: usage?.output_tokens,
      cacheReadTokens: usage?.input_tokens_details?.cached_tokens,
      cacheWriteTokens: usage?.input_tokens_details?.cache_write_tokens,
      reasoningTokens: usage?.output_tokens_details?.reasoning_tokens,
      webSearches: (response.tool_usage?.web_search?.num_requests ?? searches.length) || undefined,
    });
  }
}
