import { hasUnclearEscape } from "../codec/decode/json-text.js";
import { encodeValue, type WriteSettings } from "../codec/encode/encode.js";
import type { Encoder } from "../codec/encode/writer.js";
import { isObject } from "../core/json.js";
import type { Attachment, Message, Part } from "../core/messages.js";
import { toAttachment } from "./attachments.js";
import { checkMessages, isPart } from "./check-messages.js";
import type { Example } from "./turn.js";

type Piece = string | Attachment;

/** What generated templates call. Its public methods are part of `CODE_FORMAT`. */
export class Prompt {
  /** The JSON that it wrote with an escape such as `\f`, which there is known to mean the control character. */
  readonly shownJson: string[] = [];
  /** The messages that came from `@history`. */
  spliced: Set<Message> | undefined;

  constructor(private readonly settings: WriteSettings) {}

  system(...pieces: string[]): Message {
    return { role: "system", content: pieces.join("") };
  }

  assistant(...pieces: string[]): Message {
    return { role: "assistant", content: pieces.join("") };
  }

  user(...pieces: (Piece | Piece[])[]): Message {
    // `flat` is slow.
    return userMessage(([] as Piece[]).concat(...pieces));
  }

  example(value: unknown): Example {
    return { role: "example", value };
  }

  history(messages: unknown, name: string): Message[] {
    const checked = checkMessages(messages ?? [], `$.${name}`);
    this.spliced ??= new Set();
    for (const message of checked) this.spliced.add(message);
    return checked;
  }

  text(value: unknown, encode: Encoder, name: string): string {
    const json = encodeValue(encode, value, this.settings, name);
    return value === undefined ? "" : this.asText(json);
  }

  json(value: unknown, encode: Encoder, name: string): string {
    return this.asJson(encodeValue(encode, value, this.settings, name));
  }

  bullets(value: unknown, encode: Encoder, name: string): string {
    return this.list(value, encode, name, () => "- ");
  }

  numbered(value: unknown, encode: Encoder, name: string): string {
    return this.list(value, encode, name, (index) => `${index + 1}. `);
  }

  attachments(value: unknown, kind: "image" | "pdf" | "any", name: string): Attachment[] {
    const sources = Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
    return sources.map((source) =>
      isObject(source) && isPart(source) ? (source as unknown as Attachment) : toAttachment(source, kind, `$.${name}`),
    );
  }

  private list(value: unknown, encode: Encoder, name: string, marker: (index: number) => string): string {
    const items = (encodeValue(encode, value, this.settings, name) ?? []) as unknown[];
    return items.map((item, index) => marker(index) + this.asText(item)).join("\n");
  }

  private asText(json: unknown): string {
    return typeof json === "string" ? json : this.asJson(json);
  }

  private asJson(json: unknown): string {
    const text = JSON.stringify(json);
    if (text && hasUnclearEscape(text)) this.shownJson.push(text);
    return text;
  }
}

export function userMessage(pieces: readonly Piece[]): Message {
  if (pieces.every((piece) => typeof piece === "string")) return { role: "user", content: pieces.join("") };
  const parts: Part[] = [];
  for (const piece of pieces) {
    const last = parts.at(-1);
    if (typeof piece !== "string") parts.push(piece);
    else if (last?.type === "text") last.text += piece;
    else parts.push({ type: "text", text: piece });
  }
  // Providers refuse a text part that is blank.
  return { role: "user", content: parts.filter((part) => part.type !== "text" || part.text.trim() !== "") };
}
