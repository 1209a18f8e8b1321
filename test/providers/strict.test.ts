import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { JsonSchema } from "../../src/core/json.js";
import { anthropic } from "../../src/entries/anthropic.js";
import * as models from "../../src/entries/openai.js";
import { anthropicDialect } from "../../src/schema/anthropic.js";
import { openaiDialect } from "../../src/schema/openai.js";
import { APIS } from "./support/apis.js";
import { AWKWARD } from "./support/history.js";
import { last, OLLAMA } from "./support/ollama.js";
import { anthropicFaults, chatFaults, responsesFaults } from "./support/refusals.js";
import { anthropicSchemaFaults, openaiSchemaFaults } from "./support/strict-schemas.js";
import { ask, refusing, sendJson, serve, WEATHER } from "./support/wire.js";

const [chat, responses, messages] = APIS;
const text: JsonSchema = { type: "string" };
const object = (properties: Record<string, JsonSchema>, required = Object.keys(properties)): JsonSchema => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});
const many = (count: number, schema: JsonSchema) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`p${at}`, schema]));
const nested = (levels: number): JsonSchema => (levels ? object({ inner: nested(levels - 1) }) : text);
const $defs = { Place: object({ name: text }) };
const place = { $ref: "#/$defs/Place" };

/** Each schema, and whether OpenAI and Anthropic can enforce it. */
const SCHEMAS: [string, JsonSchema, boolean, boolean][] = [
  ["optional and nullable", object({ a: text, b: { type: ["string", "null"] } }, []), true, true],
  ["a record", object({ a: { type: "object", additionalProperties: text } }), true, true],
  ["a tuple", object({ a: { type: "array", prefixItems: [text, text], items: false, minItems: 2 } }), true, true],
  ["bounds", object({ a: { type: "number", minimum: 1 }, b: { type: "array", items: text, minItems: 2 } }), true, true],
  ["formats", object({ a: { ...text, format: "uri", minLength: 2 }, b: { ...text, pattern: "(?=a)" } }), true, true],
  ["a described reference", { ...object({ a: { ...place, description: "From" }, b: place }), $defs }, true, true],
  ["a quote in a literal", object({ a: { ...text, enum: ['5"', "a\nb"] } }), true, true],
  ["recursion", object({ children: { type: "array", items: { $ref: "#" } } }), true, false],
  ["25 optional properties", object(many(25, text), []), true, false],
  ["17 nullable properties", object(many(17, { type: ["string", "null"] })), true, false],
  ["11 levels", nested(11), false, true],
  ["1001 enum values", object({ a: { ...text, enum: Object.keys(many(1001, text)) } }), false, true],
  ["any JSON", object({ a: {} }), false, false],
];

const SERVERS = [
  { model: "gpt-4.1", ...chat, faults: chatFaults },
  { model: "gpt-5", ...responses, faults: responsesFaults },
  { model: "ft:gpt-4.1:acme::1", ...responses, faults: responsesFaults },
  { model: "claude-opus-5-5", ...messages, faults: anthropicFaults },
];

describe.each(SERVERS)("$api with $model", ({ model: name, create, whole, faults }) => {
  test.each(SCHEMAS)("takes %s", async (_, schema, atOpenAI, atAnthropic) => {
    const { baseURL } = await serve(refusing(faults, sendJson(whole("{}"))));
    const model = create(name, { baseURL });
    const { schema: parameters, strict } = model.dialect.lower(schema);
    const sent = { name: "value", parameters, strict };
    expect(strict).toBe(create === anthropic ? atAnthropic : atOpenAI);
    expect((await model.generate(ask({ format: sent }))).stop).toBe("complete");
    expect((await model.generate(ask({ tools: [sent] }))).stop).toBe("complete");
  });

  test("refuses a schema that was not lowered", async () => {
    const { baseURL } = await serve(refusing(faults, sendJson(whole("{}"))));
    const format = { name: "value", strict: true, parameters: SCHEMAS[1][1] };
    await expect(create(name, { baseURL }).generate(ask({ format }))).rejects.toThrow("400 an object is open");
  });
});

test("whatever a dialect calls strict passes its provider's rules", () => {
  const leaves: JsonSchema[] = [
    ...SCHEMAS.slice(0, 7).flatMap(([, schema]) => Object.values(schema.properties ?? {})),
    { type: ["array", "null"], items: text, uniqueItems: true },
    { type: "integer", multipleOf: 2, default: 4 },
    { type: "string", const: "a" },
  ];
  const { root } = fc.letrec<{ root: JsonSchema; any: JsonSchema }>((tie) => ({
    root: fc
      .tuple(fc.dictionary(fc.constantFrom(..."abcd"), tie("any")), fc.nat(4))
      .map(([properties, count]) => object(properties, Object.keys(properties).slice(0, count))),
    any: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...leaves),
      tie("root"),
      tie("any").map((items): JsonSchema => ({ type: "array", items, description: "A list" })),
      tie("any").map((values): JsonSchema => ({ type: "object", additionalProperties: values })),
      fc.tuple(tie("any"), tie("any")).map((anyOf) => ({ anyOf })),
      fc.tuple(tie("any"), tie("any")).map((prefixItems): JsonSchema => ({ type: "array", prefixItems, minItems: 1 })),
    ),
  }));
  fc.assert(
    fc.property(root, (schema) => {
      const forOpenAI = openaiDialect.lower({ ...schema, $defs });
      const forAnthropic = anthropicDialect.lower({ ...schema, $defs });
      if (forOpenAI.strict) expect(openaiSchemaFaults(forOpenAI.schema)).toEqual([]);
      if (forAnthropic.strict) expect(anthropicSchemaFaults([forAnthropic.schema])).toEqual([]);
    }),
    { numRuns: 500, seed: 1 },
  );
});

const CREATE = { ...models };
const PRESETS = ["llamacpp", "vllm", "gemini", "mistral", "xai", "openrouter", "deepseek"] as const;

test.each([
  ...SERVERS.map((server) => ({ ...server, label: server.model })),
  ...PRESETS.map((label) => ({
    ...chat,
    label,
    model: "some-model",
    create: CREATE[label],
    faults: (body: unknown) => chatFaults(body, label),
  })),
  { label: "ollama", model: "m", create: models.ollama, faults: OLLAMA.faults, whole: (content) => last({ content }) },
])("$label takes an awkward history and every option", async ({ model, create, whole, faults }) => {
  const { baseURL, requests } = await serve(refusing(faults, sendJson(whole("Fine"))));
  const options = { toolChoice: "required", singleCall: true, temperature: 0, maxTokens: 99 } as const;
  const request = ask({ messages: structuredClone(AWKWARD), tools: [WEATHER], ...options });
  for (const onDelta of [undefined, () => {}]) {
    expect((await create(model, { baseURL }).generate(request, onDelta)).message.content).toBe("Fine");
  }
  await create(model, { baseURL }).generate(ask({ messages: AWKWARD.slice(0, 2), ...options, expectsJson: true }));
  expect(JSON.stringify(requests[0].body)).not.toContain("foreign");
  expect(request.messages).toEqual(AWKWARD);
});
