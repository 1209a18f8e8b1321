import type { Job, Observer, RunResult } from "../call/job.js";
import type { Contract } from "../codec/contract.js";
import { decodeJson } from "../codec/decode/decode.js";
import { sameValue } from "../codec/decode/equality.js";
import { describe } from "../codec/decode/walker.js";
import { encodeValue, NEUTRAL, type WriteSettings } from "../codec/encode/encode.js";
import { Writer } from "../codec/encode/writer.js";
import { ParseError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { TextBuffer } from "../core/text-buffer.js";
import type { ItemStream } from "../core/types.js";
import { findCandidates } from "../reply/candidates.js";
import type { ParseSettings } from "../reply/parse.js";
import { wordsAround } from "../reply/prose.js";
import { AnswerFinder, answerText } from "./answer-finder.js";
import { Queue } from "./feed.js";
import { itemsResponse } from "./respond.js";
import { type Producer, start } from "./start.js";

/** Gives each item when it closes, and holds every later reply to what it has given. */
class ItemProducer extends Queue<unknown> implements Producer<unknown> {
  private list!: Contract;
  private writing: WriteSettings = NEUTRAL;
  /** The items that have been given, as JSON: the consumer may change the items themselves. */
  private readonly given: unknown[] = [];
  /** Some may be from a draft, an example, a misreading, or text before a tool call: no model is told to keep those. */
  private emittedItemsMayBeDraft = false;
  /** The JSON of those that the latest reply's list starts with. */
  private sources: unknown[] = [];
  private text = new TextBuffer();
  private ignoresProse = false;

  observe({ output }: Job, stop: (error: Error) => void): Observer {
    this.list = output as Contract;
    return {
      begin: (settings, returnTool) => answerText(returnTool, this.follower(settings)),
      verify: (value) => this.verify(value as unknown[], stop),
      advice: () => {
        this.emittedItemsMayBeDraft &&= this.sources.length < this.given.length || !this.hasOneReading();
        return this.given.length > 0 && !this.emittedItemsMayBeDraft ? ` ${this.rule()}` : "";
      },
      isCommitted: () => this.given.length > 0,
    };
  }

  finish({ value }: RunResult<unknown>): void {
    for (const item of (value as unknown[]).slice(this.given.length)) this.push(item);
  }

  write(item: unknown): unknown {
    return (encodeValue(this.list.encode, [item], this.writing) as unknown[])[0];
  }

  private follower(settings: ParseSettings): (text: string) => void {
    const finder = new AnswerFinder(this.list, settings);
    let [followed, isStuck]: [unknown, boolean] = [undefined, false];
    this.sources = [];
    this.ignoresProse = settings.prose === "ignore";
    this.writing = { ...NEUTRAL, maxDepth: settings.maxDepth };
    this.text = new TextBuffer();
    return (text) => {
      this.text.add(text);
      finder.write(text);
      const { tree, json } = finder.answer ?? {};
      if (!tree || !Array.isArray(json)) return;
      if (json !== followed) [followed, this.sources, isStuck] = [json, [], false];
      for (let next = this.sources.length; !isStuck && next < json.length && !tree.isOpen(json[next]); next++) {
        isStuck = !this.offer(json[next], next, settings);
        if (!isStuck) this.sources.push(json[next]);
      }
    };
  }

  /** Returns whether the reply can still be accepted. */
  private offer(json: unknown, index: number, settings: ParseSettings): boolean {
    const { value, issues } = decodeJson(this.list.decode, [json], "value", settings);
    if (issues.length > 0) return false;
    const [item] = value as unknown[];
    if (index < this.given.length) return this.isGiven(item, index);
    this.given.push(this.recordOf(item));
    this.emittedItemsMayBeDraft = true;
    this.push(item);
    return true;
  }

  /** Whether the latest reply is one piece of JSON with clear syntax and no words that may correct it, whose list starts as it seemed to. */
  private hasOneReading(): boolean {
    const found = findCandidates(this.text.toString(), this.writing.maxDepth);
    if ("problem" in found) return false;
    const [only, other] = found.candidates;
    if (!only || other || !("json" in only)) return false;
    if (!this.ignoresProse && (only.comment || wordsAround([only.before, found.after]))) return false;
    const list = isObject(only.json) ? only.json.value : only.json;
    return Array.isArray(list) && this.sources.every((json, index) => sameValue(json, list[index]));
  }

  private recordOf(item: unknown): unknown {
    // A type that is only ever read may have no working `serialize`.
    return this.list.encode([item], new Writer(this.writing.form, this.writing.maxDepth), undefined) ?? item;
  }

  private isGiven(item: unknown, index: number): boolean {
    return sameValue(this.recordOf(item), this.given[index]);
  }

  private verify(items: unknown[], stop: (error: Error) => void): void {
    const index = this.given.findIndex((_, at) => at >= items.length || !this.isGiven(items[at], at));
    if (index < 0) return;
    if (this.emittedItemsMayBeDraft) {
      const expected = "the item that the stream has already given, from a draft or an earlier reply";
      const received = index < items.length ? `another: ${describe(items[index])}` : "nothing";
      // To send this back would make the model answer with its draft.
      stop(new ParseError([{ path: `$[${index}]`, expected, received }], this.text.toString()));
    }
    throw new Error(`item ${index + 1} is as it was before`);
  }

  private rule(): string {
    const { length } = this.given;
    const items = length === 1 ? "item of the list has" : `${length} items of the list have`;
    return `The first ${items} been used, so start the list with ${length === 1 ? "it" : "them"} again, unchanged.`;
  }
}

/** What a stub that returns `AsyncIterable<T>` gives. */
export function itemStream(makeJob: () => Job): ItemStream<unknown> {
  const producer = new ItemProducer();
  const { stream } = start(makeJob, producer);
  async function* toItems(items: AsyncIterable<unknown>): AsyncIterable<unknown> {
    for await (const item of items) yield producer.write(item);
  }
  return { ...stream, toResponse: (init) => itemsResponse(stream, toItems, init) };
}
