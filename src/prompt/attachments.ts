import { describe } from "../codec/decode/walker.js";
import { toBase64 } from "../core/base64.js";
import { isBuiltIn } from "../core/built-ins.js";
import { SerializeError } from "../core/errors.js";
import type { Attachment } from "../core/messages.js";

/** The formats that providers take, by their first bytes. */
const SIGNATURES: [mediaType: string, start: RegExp][] = [
  ["image/png", /^\x89PNG/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
  ["application/pdf", /^%PDF-/],
];

export function mediaTypeOf(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

const WANTED = {
  image: "a PNG, JPEG, GIF or WebP image",
  pdf: "a PDF",
  any: "a PNG, JPEG, GIF or WebP image, or a PDF",
};

export function toAttachment(source: unknown, wanted: keyof typeof WANTED, path: string): Attachment {
  const refuse = (received: string): never => {
    throw new SerializeError([{ path, expected: `${WANTED[wanted]}, as bytes or an http(s) or data URL`, received }]);
  };
  const inline = (mediaType: string, data: string): Attachment => {
    const type = mediaType === "application/pdf" ? "pdf" : "image";
    return wanted === "any" || wanted === type ? { type, mediaType, data } : refuse(mediaType);
  };
  if (isBuiltIn(source, Uint8Array)) {
    const mediaType = mediaTypeOf(source);
    return mediaType ? inline(mediaType, toBase64(source)) : refuse("bytes of another format");
  }
  const url = String(source);
  const [header, mediaType] = /^data:(image\/[\w.+-]+|application\/pdf);base64,/.exec(url) ?? [];
  if (header && mediaType) return inline(mediaType, url.slice(header.length));
  if (!/^https?:\/\//i.test(url)) return refuse(describe(url));
  if (wanted !== "any") return { type: wanted, url };
  const [, extension] = /^[^?#]*\.(pdf|png|jpe?g|gif|webp)(?:[?#]|$)/i.exec(url) ?? [];
  if (extension) return { type: extension.toLowerCase() === "pdf" ? "pdf" : "image", url };
  return refuse("a URL that doesn't say which; give its placeholder :image or :pdf");
}

const made = new WeakSet<object>();

/** Whether `image` or `pdf` made a value. Data that only looks the same, such as a scraped page's, is no attachment. */
export function isAttachment(value: unknown): value is Attachment {
  return made.has(value as object);
}

function makeAttachment(source: unknown, kind: Attachment["type"]): Attachment {
  const attachment = toAttachment(source, kind, "$");
  made.add(attachment);
  return attachment;
}

/** An image, as a part of a user message or a stub's argument. The provider fetches a URL itself. */
export function image(source: Uint8Array | URL | string): Attachment {
  return makeAttachment(source, "image");
}

/** A PDF, as a part of a user message or a stub's argument. The provider fetches a URL itself. */
export function pdf(source: Uint8Array | URL | string): Attachment {
  return makeAttachment(source, "pdf");
}
