// Servers compile a schema's patterns with engines of their own, strict or not, and refuse the request if one fails.
import { isObject, type JsonSchema } from "../../core/json.js";
import type { ModelRequest, SentSchema } from "../../core/model.js";
import { describeKeyword } from "../../schema/keywords.js";
import { wellFormedOnce } from "./well-formed.js";

/** An escape such as `\p{L}`, a group with a name or lookaround, `[^]`, or a class at one end of a range: `[\w-.]`. */
const UNPORTABLE = /\\(?![dswtnrfv]|x[\da-f]{2}|u[\da-f]{4})|\(\?[^:]|\[\^?\]|\[[^\]]*(\\[dsw]-[^\]]|[^[\]^]-\\[dsw])/i;

function isPortable(pattern: string): boolean {
  return !UNPORTABLE.test(pattern.replace(/\\\W/g, "_"));
}

const rewritten = new WeakMap<JsonSchema, JsonSchema>();

/** Moves each pattern that only some engines read into its description. Replies are still checked against it. */
export function withPortablePatterns(request: ModelRequest): ModelRequest {
  const isSame = ({ parameters }: SentSchema): boolean => portable(parameters) === parameters;
  if (request.tools.every(isSame) && (!request.format || isSame(request.format))) return request;
  return mapSchemas(request, (sent) => ({ ...sent, parameters: portable(sent.parameters) }));
}

function portable(schema: JsonSchema): JsonSchema {
  if (!rewritten.has(schema)) rewritten.set(schema, wellFormedOnce(rewrite(schema)));
  return rewritten.get(schema) as JsonSchema;
}

function rewrite(schema: JsonSchema): JsonSchema {
  const text = JSON.stringify(schema);
  if (!text.includes('"pattern')) return schema;
  const copy = JSON.parse(text, (_, node) => {
    if (typeof node?.pattern === "string" && !isPortable(node.pattern)) moveToDescription(node, "pattern");
    if (isObject(node?.patternProperties) && !Object.keys(node.patternProperties).every(isPortable)) {
      moveToDescription(node, "patternProperties");
      moveToDescription(node, "additionalProperties");
    }
    return node;
  });
  // A grammar for quotes is found by the identity of its schema.
  return JSON.stringify(copy) === text ? schema : copy;
}

export function mapSchemas(request: ModelRequest, change: (sent: SentSchema) => SentSchema): ModelRequest {
  return { ...request, tools: request.tools.map(change), format: request.format && change(request.format) };
}

export function moveToDescription(node: JsonSchema, keyword: string): void {
  if (node[keyword] === undefined) return;
  node.description = [node.description, describeKeyword(keyword, node[keyword])].filter(Boolean).join("\n");
  delete node[keyword];
}
