// What `useChat` posts. It comes from a browser, so nothing in it is trusted.
import { describe } from "../codec/decode/walker.js";
import { fromBase64 } from "../core/base64.js";
import { SerializeError } from "../core/errors.js";
import { isObject, type JsonObject } from "../core/json.js";
import type { Attachment, Message } from "../core/messages.js";
import { mediaTypeOf, toAttachment } from "../prompt/attachments.js";
import { userMessage } from "../prompt/prompt.js";

export interface UIMessage {
  id: unknown;
  role: unknown;
  parts: JsonObject[];
}

export function refuse(path: string, expected: string, given: unknown): never {
  throw new SerializeError([{ path, expected, received: describe(given) }]);
}

export function checkUIMessages(messages: unknown): UIMessage[] {
  if (!Array.isArray(messages)) refuse("$.messages", "an array of UI messages", messages);
  for (const [index, message] of messages.entries()) {
    const isValid = isObject(message) && Array.isArray(message.parts) && message.parts.every(isObject);
    if (!isValid) refuse(`$.messages[${index}]`, "a UI message, with a role and parts", message);
  }
  return messages;
}

/**
 * The user's text and files, and the assistant's text, from the messages that `useChat` posts. System messages, tool
 * calls, their results and approvals are left out, since anyone can write them. A chat with tools needs `respondToChat`.
 */
export function fromUIMessages(messages: unknown): Message[] {
  return checkUIMessages(messages).flatMap((message, index) => fromUIMessage(message, index) ?? []);
}

export function fromUIMessage({ role, parts }: UIMessage, index: number): Message | undefined {
  if (role !== "user" && role !== "assistant") return undefined;
  const pieces = parts.flatMap((part, at): (string | Attachment)[] => {
    const path = `$.messages[${index}].parts[${at}]`;
    if (part.type === "file" && role === "user") return [fromFile(part, path)];
    if (part.type !== "text") return [];
    if (typeof part.text !== "string") refuse(`${path}.text`, "a string", part.text);
    return part.text.trim() ? [part.text] : [];
  });
  if (pieces.every((piece) => typeof piece === "string" && !piece.trim())) return undefined;
  if (role === "assistant") return { role, content: pieces.join("\n\n") };
  const followsText = (at: number): boolean => typeof pieces[at] === "string" && typeof pieces[at - 1] === "string";
  return userMessage(pieces.flatMap((piece, at) => (followsText(at) ? ["\n\n", piece] : piece)));
}

export function fromFile({ url, mediaType }: JsonObject, path: string): string | Attachment {
  const expected = "an image or a PDF as a data or https URL, or UTF-8 text as a data URL";
  if (typeof url !== "string") refuse(path, expected, url);
  const [header] = /^data:[^,]*;base64,/.exec(url) ?? [];
  if (!header) {
    const isImage = typeof mediaType === "string" && /^image\b/.test(mediaType);
    const kind = mediaType === "application/pdf" ? "pdf" : isImage && "image";
    const isHttps = url.startsWith("https://") && URL.canParse(url);
    return kind && isHttps ? toAttachment(url, kind, path) : refuse(path, expected, url);
  }
  const bytes = fromBase64(url.slice(header.length)) ?? refuse(path, "a file in base64", url);
  // A browser names a file's type by its extension, and its bytes know better.
  if (mediaTypeOf(bytes)) return toAttachment(bytes, "any", path);
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return refuse(path, expected, "text in another encoding, or bytes of another format");
  }
  return text.includes("\0") ? refuse(path, expected, "bytes of another format") : text;
}

export interface Decision {
  approvalId: string;
  isApproved: boolean;
  reason?: string;
}

/** The answers to requests for approval. Which call each is about, and with what arguments, only the server knows. */
export function decisionsIn({ parts }: UIMessage): Decision[] {
  return parts.flatMap(({ state, approval }) => {
    if (state !== "approval-responded" || !isObject(approval)) return [];
    const { id, approved, reason } = approval;
    if (typeof id !== "string") return [];
    return { approvalId: id, isApproved: approved === true, ...(typeof reason === "string" && { reason }) };
  });
}
