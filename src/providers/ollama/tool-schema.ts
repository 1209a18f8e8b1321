import { isObject, type JsonSchema } from "../../core/json.js";
import { describeKeyword, resolve } from "../../schema/keywords.js";

/** Definitions that use each other many times would grow without bound when written out. */
const MAX_INLINED = 200;

/** Ollama drops most keywords from a tool's properties. This says the same with those that it keeps. */
export function ollamaToolSchema(root: JsonSchema): JsonSchema {
  let inlined = 0;
  let needsDefinitions = false;
  const rewrite = (node: JsonSchema, within: readonly JsonSchema[]): JsonSchema => {
    const { $ref, $defs: _, ...own } = node;
    if ($ref !== undefined) {
      const target = resolve(node, root);
      if (!within.includes(target) && inlined++ < MAX_INLINED) {
        const description = [node.description, target.description].filter(Boolean).join("\n");
        return rewrite({ ...target, ...own, description }, [...within, target]);
      }
      needsDefinitions = true;
      return { type: target.type, description: [node.description, `$ref: ${$ref}`].filter(Boolean).join("\n") };
    }
    const { type, description, enum: values, const: only, properties, required, items, anyOf, ...lost } = own;
    const notes = Object.entries(lost)
      .filter(([keyword, value]) => keyword !== "additionalProperties" || isObject(value))
      .map(([keyword, value]) => describeKeyword(keyword, value))
      .join("; ");
    needsDefinitions ||= notes.includes('"$ref"');
    const inner = (child: JsonSchema): JsonSchema => rewrite(child, within);
    return {
      type,
      description: [description, notes].filter(Boolean).join("\n") || undefined,
      enum: only === undefined ? values : [only],
      properties: properties && Object.fromEntries(Object.entries(properties).map(([key, of]) => [key, inner(of)])),
      required,
      items: isObject(items) ? inner(items) : undefined,
      anyOf: anyOf?.map(inner),
    };
  };
  const schema = rewrite(root, [root]);
  // At the root, `$defs` is passed on as it is.
  return needsDefinitions ? { ...schema, $defs: root.$defs } : schema;
}
