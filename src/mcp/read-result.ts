// What a server's tool gave, as a model gets it.
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { sameValue } from "../codec/decode/equality.js";
import { parsed } from "../codec/decode/json-text.js";
import { formatPath } from "../codec/decode/walker.js";
import { fromBase64 } from "../core/base64.js";
import { isObject, type JsonObject } from "../core/json.js";
import type { Attachment } from "../core/messages.js";
import { mediaTypeOf } from "../prompt/attachments.js";
import { attachmentMarker, type WrittenResult } from "../tools/result.js";
import { enforceable } from "./output-schema.js";

export function readResult(result: unknown, outputSchema: JsonObject | undefined): WrittenResult {
  const { content, structuredContent, isError } = Object(result);
  const blocks = new Blocks();
  const texts = [content ?? []].flat().map((block) => blocks.read(block));
  if (structuredContent != null && !texts.some((text) => holds(text, structuredContent)))
    texts.push(JSON.stringify(structuredContent, (_, value) => blocks.markers.get(value) ?? value));
  const problem = !isError && isObject(outputSchema) && mismatch(outputSchema, structuredContent);
  if (problem) texts.push(`Note: the tool ran, but its result does not fit its own schema:\n${problem}`);
  const { attachments } = blocks;
  const text = texts.join("\n");
  return {
    content: isError ? text || "The tool failed." : texts.length > 0 ? text : "Done.",
    ...(attachments.length > 0 && { attachments }),
    ...(isError && { isError: true }),
  };
}

function mismatch(outputSchema: JsonObject, structured: unknown): string | undefined {
  if (structured === undefined) return "- $: It has no structured content";
  // That of a JSON Schema is never a promise.
  const verdict = enforceable(outputSchema)?.["~standard"].validate(structured) as StandardSchemaV1.Result<unknown>;
  return verdict?.issues
    ?.slice(0, 10)
    .map(({ path = [], message }) => `- ${formatPath(path as string[])}: ${message}`)
    .join("\n");
}

/** Most servers give their structured content as text too, some of them without the one key that wraps it. */
function holds(text: string, structured: unknown): boolean {
  const values = isObject(structured) ? Object.values(structured) : [];
  const json = parsed(text);
  return [structured, ...(values.length === 1 ? values : [])].some(
    (value) => value === text || (json && sameValue(json.json, value)),
  );
}

class Blocks {
  readonly attachments: Attachment[] = [];
  /** By their base64, which structured content may repeat, and which must not reach the model as text. */
  readonly markers = new Map<unknown, string>();

  read(block: unknown): string {
    if (!isObject(block)) return String(block);
    const { type, text, resource, _meta, annotations, icons, ...rest } = block;
    if (type === "text") return String(text ?? "");
    if (typeof block.data === "string") return this.bytes(block.data, block.mimeType);
    if (!isObject(resource)) return JSON.stringify({ type, ...rest });
    const body = typeof resource.blob === "string" ? this.bytes(resource.blob, resource.mimeType) : resource.text;
    return `[resource ${resource.uri}]\n${body ?? ""}`;
  }

  private bytes(base64: string, label: unknown): string {
    const data = base64.replace(/^data:[^,]*,|\s/g, "");
    // By its first bytes, as providers refuse an image whose label is wrong.
    const mediaType = mediaTypeOf(fromBase64(data.slice(0, 16)) ?? new Uint8Array());
    let shown = `[${label ?? "binary"} data, which cannot be shown]`;
    if (mediaType) {
      const type = mediaType === "application/pdf" ? "pdf" : "image";
      shown = attachmentMarker(this.attachments.push({ type, mediaType, data }), type);
    } else if (/^text\/|[/+](json|xml)\b/.test(String(label))) {
      const decoded = fromBase64(data);
      if (decoded) shown = new TextDecoder().decode(decoded);
    }
    if (base64 !== "") this.markers.set(base64, shown);
    return shown;
  }
}
