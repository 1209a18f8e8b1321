// What generated code calls for {#if} and {#each}. These are no methods of `Prompt`, so that other bundles drop them.
import { describe } from "../codec/decode/walker.js";
import { isBuiltIn } from "../core/built-ins.js";
import { SerializeError } from "../core/errors.js";
import type { Attachment, Message } from "../core/messages.js";
import { userMessage } from "./prompt.js";

type Pieces = (string | Attachment | Pieces)[];

/** As JavaScript tests a value, except that an empty list is false. */
export function isTrue(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : isBuiltIn(value, Set) ? value.size > 0 : Boolean(value);
}

/** A list that is missing has no items. */
export function each(list: unknown, name: string, body: (item: unknown) => Pieces): Pieces {
  if (list === undefined || list === null) return [];
  if (Array.isArray(list) || isBuiltIn(list, Set)) return Array.from(list, (item) => body(item));
  throw new SerializeError([{ path: `$.${name}`, expected: "an array or a Set", received: describe(list) }]);
}

export interface MessageSettings {
  /** The template's last line holds only markers, so the line break before it is not sent. */
  trimsEnd?: boolean;
  /** The message is left out if its blocks leave nothing of it, as providers refuse an empty one. */
  isOptional?: boolean;
}

/** The message of a template that has blocks, or none. */
export function compose(
  role: "system" | "user" | "assistant",
  nested: Pieces,
  { trimsEnd, isOptional }: MessageSettings = {},
): Message[] {
  const pieces = (nested as unknown[]).flat(Number.POSITIVE_INFINITY) as (string | Attachment)[];
  const last = pieces.at(-1);
  if (trimsEnd && typeof last === "string") pieces[pieces.length - 1] = last.replace(/(?<!\n)\n+$/, "");
  if (isOptional && pieces.every((piece) => typeof piece === "string" && piece.trim() === "")) return [];
  return [role === "user" ? userMessage(pieces) : { role, content: pieces.join("") }];
}
