// The schemas of results, which MCP has and providers don't.
import { valueSchema } from "../codec/contract.js";
import { subschemas } from "../codec/subschemas.js";
import { SetupError } from "../core/errors.js";
import type { JsonSchema } from "../core/json.js";
import type { FunctionSchema } from "../function-schema/function-schema.js";
import { serverSchema } from "../function-schema/schema-from.js";
import type { Tool } from "../tools/tool.js";

type Output = FunctionSchema<unknown> | undefined;

/** `undefined` for a schema that `schemaFrom` refuses. A tool can do without one for its result. */
export function enforceable(schema: object): Output {
  try {
    return serverSchema(schema);
  } catch (error) {
    if (error instanceof SetupError) return undefined;
    throw error;
  }
}

const served = new WeakMap<object, Output>();

/** What a server says of a tool's result. Over HTTP it is asked for again with each request. */
export function servedOutput({ "declaim.tool": { output, hasAttachments } }: Tool): Output {
  // Attachments travel beside the JSON, which then is not of the declared type.
  if (!output || hasAttachments) return undefined;
  if (!served.has(output)) {
    const contract = output();
    const schema = forEveryClient(contract.source?.schema ?? valueSchema(contract));
    served.set(output, Object.keys(schema).length > 0 ? enforceable(schema) : undefined);
  }
  return served.get(output);
}

/** Clients check results against it, and must not refuse one that is right. */
function forEveryClient(given: JsonSchema): JsonSchema {
  const root = structuredClone(given);
  const all = [root];
  for (const schema of all) {
    all.push(...subschemas(schema));
    // 1.x reads every schema as draft 7, where `items` would also apply to a tuple's first items.
    if (schema.prefixItems && "items" in schema) {
      schema.unevaluatedItems = schema.items;
      delete schema.items;
    }
    // A `URL` keeps characters that this format forbids, such as those of `?ids[]=1`.
    if (schema.format === "uri") delete schema.format;
  }
  return root;
}
