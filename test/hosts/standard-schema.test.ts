// declaim's schemas in other libraries, and theirs in declaim.
import { expect, test } from "vitest";
import { installedProject, NODE_TYPES, TYPESCRIPT_7 } from "./support/index.js";

const PACKAGES = [
  ...[TYPESCRIPT_7, NODE_TYPES, "ai@7.1.5", "zod@4.6.7", "hono@4.13.28", "@hono/standard-validator@0.4.1"],
  ...["@modelcontextprotocol/server@2.6.0", "@modelcontextprotocol/client@2.6.0"],
  ...["valibot@1.6.0", "@valibot/to-json-schema@1.8.1", "arktype@3.0.7"],
];

const FILES = {
  "tsconfig.json": {
    compilerOptions: {
      target: "es2022",
      module: "nodenext",
      types: ["node"],
      strict: true,
      skipLibCheck: true,
      rootDir: "src",
      outDir: "out",
    },
  },
  "src/order.ts": `import { registerType, schemaOf } from "declaim";
    export class Money {
      #cents: number;
      constructor(cents: number) { this.#cents = cents; }
      format(): string { return (this.#cents / 100).toFixed(2); }
    }
    export const money = registerType<Money, { cents: number }>({
      name: "money",
      parse: ({ cents }) => new Money(cents),
      serialize: (value) => ({ cents: Math.round(Number(value.format()) * 100) }),
    });
    export interface Order { total: Money; due: Date; parts?: Order[] }
    export const order = schemaOf<Order>();
    export const show = ({ total, due }: Order): string => total.format() + " " + due.getUTCFullYear();
    export const VALID = { total: { cents: 250 }, due: "2026-01-31T00:00:00Z" };
    export const INVALID = { ...VALID, total: { cents: "many" } };`,
  "src/ai.ts": `import { generateText, Output, tool } from "ai";
    import { MockLanguageModelV3 } from "ai/test";
    import { INVALID, order, show, VALID } from "./order.js";
    const usage = { inputTokens: {}, outputTokens: {} };
    const saying = (part: object) =>
      new MockLanguageModelV3({ doGenerate: { content: [part], finishReason: { unified: "stop" }, usage, warnings: [] } as never });
    const ask = (model: MockLanguageModelV3) => generateText({ model, prompt: "Go.", output: Output.object({ schema: order }) });
    const model = saying({ type: "text", text: JSON.stringify(VALID) });
    const { toolResults } = await generateText({
      model: saying({ type: "tool-call", toolCallId: "1", toolName: "pay", input: JSON.stringify(VALID) }),
      prompt: "Go.",
      tools: { pay: tool({ inputSchema: order, execute: async (input) => show(input) }) },
    });
    export default {
      output: show((await ask(model)).output),
      sent: model.doGenerateCalls[0]?.responseFormat,
      tool: toolResults[0]?.output,
      error: await ask(saying({ type: "text", text: JSON.stringify(INVALID) })).catch((error) => error.cause.message),
    };`,
  "src/mcp.ts": `import { Client } from "@modelcontextprotocol/client";
    import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
    import { INVALID, order, show, VALID } from "./order.js";
    const server = new McpServer({ name: "shop", version: "1" });
    server.registerTool("pay", { inputSchema: order }, async (input) => ({ content: [{ type: "text", text: show(input) }] }));
    const client = new Client({ name: "test", version: "1" });
    const [near, far] = InMemoryTransport.createLinkedPair();
    await Promise.all([server.connect(far), client.connect(near)]);
    export default {
      listed: (await client.listTools()).tools[0]?.inputSchema,
      valid: await client.callTool({ name: "pay", arguments: VALID }),
      invalid: await client.callTool({ name: "pay", arguments: INVALID }),
    };
    await client.close();`,
  "src/hono.ts": `import { sValidator } from "@hono/standard-validator";
    import { Hono } from "hono";
    import { INVALID, order, show, VALID } from "./order.js";
    const app = new Hono().post("/", sValidator("json", order), (context) => context.text(show(context.req.valid("json"))));
    const post = (body: object) =>
      app.request("/", { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
    const refused = await post(INVALID);
    export default { valid: await (await post(VALID)).text(), status: refused.status, body: await refused.json() };`,
  "src/libraries.ts": `import { toStandardJsonSchema } from "@valibot/to-json-schema";
    import { type } from "arktype";
    import { type FunctionSchema, schemaFrom } from "declaim";
    import * as v from "valibot";
    const valibot = v.object({ size: v.pipe(v.string(), v.trim(), v.check((text) => text !== "no"), v.minLength(2), v.transform((text) => text.length)) });
    const ark = type({ size: type("string >= 2").pipe((text) => text.length) });
    const attempt = (run: () => unknown) => { try { return run(); } catch (error) { return String(error); } };
    const use = (schema: FunctionSchema<{ size: number }>) =>
      [schema.parse("{size: 'abc'}"), attempt(() => schema.parse('{"size":"a"}'))];
    export default {
      valibot: use(schemaFrom(toStandardJsonSchema(valibot))),
      ark: use(schemaFrom(ark)),
      bare: attempt(() => schemaFrom(valibot as never)),
    };`,
  "src/main.ts": `import ai from "./ai.js";
    import hono from "./hono.js";
    import libraries from "./libraries.js";
    import mcp from "./mcp.js";
    console.log(JSON.stringify({ ai, hono, libraries, mcp }));`,
};

test("a compiled schema works in the AI SDK, the MCP SDK and Hono, and schemaFrom takes valibot and ArkType", async () => {
  const project = await installedProject(PACKAGES, FILES);
  await project.run("npx declaim build");
  const { ai, hono, libraries, mcp } = JSON.parse(await project.run("node out/main.js"));
  const schema = { type: "object", required: ["total", "due"], properties: { total: { required: ["cents"] } } };
  const issue = 'Expected number, received "many"';

  expect(ai).toMatchObject({ output: "2.50 2026", tool: "2.50 2026", sent: { schema } });
  expect(ai.error).toContain("Expected number");

  expect(mcp).toMatchObject({
    listed: schema,
    valid: { content: [{ text: "2.50 2026" }] },
    invalid: { isError: true },
  });
  expect(mcp.invalid.content[0].text).toContain(issue);

  expect(hono).toMatchObject({ valid: "2.50 2026", status: 400 });
  expect(hono.body.error).toEqual([{ message: issue, path: ["total", "cents"] }]);

  const results = [{ size: 3 }, expect.stringContaining("$.size: expected a value that passes this check")];
  expect(libraries).toEqual({ valibot: results, ark: results, bare: expect.stringContaining("toStandardJsonSchema") });
});
