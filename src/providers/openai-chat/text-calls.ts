import { parsed } from "../../codec/decode/json-text.js";
import { isObject } from "../../core/json.js";
import type { SentSchema } from "../../core/model.js";
import { parseExactly } from "../shared/exact-json.js";
import type { ReplyBuilder } from "../shared/reply-builder.js";
import type { TextFilter } from "./preset.js";

const CALL = '{"name":"';
/** A reply that is still undecided at this length is plain text. */
const MAX_OPENING = 200;

/** Holds back the start of a reply until it is known to be the answer, and not a tool call that was written as text. */
export class TextCallFilter implements TextFilter {
  private state: "opening" | "call" | "text" = "opening";
  private held = "";

  constructor(
    private readonly reply: ReplyBuilder,
    private readonly tools: readonly SentSchema[],
  ) {}

  add(text: string): void {
    if (this.state !== "text") {
      this.reply.countHidden(text.length);
      this.held += text;
    } else {
      this.reply.addText(text);
    }
    if (this.state !== "opening") return;
    const compact = this.held.slice(0, MAX_OPENING).replace(/\s/g, "");
    if (compact.startsWith(CALL)) {
      this.state = "call";
    } else if (this.held.length >= MAX_OPENING || !CALL.startsWith(compact)) {
      this.state = "text";
      this.reply.addText(this.held);
      this.held = "";
    }
  }

  finish(isComplete: boolean): void {
    if (this.state === "call" && isComplete && this.reply.calls.length === 0 && parsed(this.held)) {
      const [{ name, ...rest }, stringify] = parseExactly(this.held, JSON.parse(this.held));
      const given = rest.arguments ?? rest.parameters;
      if (this.tools.some((tool) => tool.name === name) && isObject(given) && Object.keys(rest).length === 1) {
        this.reply.addArguments(this.reply.startCall("", name), stringify(given));
        return;
      }
    }
    this.reply.addText(this.held);
  }
}
