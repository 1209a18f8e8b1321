import { McpServer } from "@modelcontextprotocol/server";
import { beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { compile, load } from "../support/compile.js";
import { clientOf, declaim, mcp, modelCalls, PDF, PNG, testing } from "./support.js";

const SOURCE = `
import { type Attachment, image, pdf, tool, type ToolContext } from "declaim";
export const log: unknown[] = [];

/**
 * Plans a trip.
 * @param days - How long.
 */
function plan(start: Date, days = 1): { end: Date; note?: string } {
  const result = { end: new Date(start.getTime() + days * 864e5), secret: "hidden" };
  return result;
}
function either(isText: boolean): string | number { return isText ? "5" : 5; }
function find(): { id: number } | undefined { return undefined; }
function forget(): void {}
function fail(): string { throw new Error("Out of tea."); }
function lie(): { n: number } { return { n: "1" as never }; }
function scan(): { pages: Attachment[] } {
  return { pages: [image("data:image/png;base64,${PNG}"), pdf("data:application/pdf;base64,${PDF}")] };
}
function whoAmI({ context }: ToolContext<{ user: string }>): string { return context.user; }
function wait({ signal }: ToolContext): Promise<void> {
  log.push("waiting");
  return new Promise(() => signal.addEventListener("abort", () => log.push("aborted")));
}
function refund(dollars: number): void { log.push(dollars); }
/** @prompt Count {text} */
declare function count(text: string): Promise<number>;
async function twice(text: string): Promise<number> { return 2 * (await count(text)); }

export const tools = [
  tool(plan), tool(either), tool(find), tool(forget), tool(fail), tool(lie), tool(scan), tool(whoAmI), tool(wait),
  tool(refund, { needsApproval: (dollars) => dollars > 100 }), tool(count), tool(twice),
];`;

let fixture: { tools: never[]; log: unknown[] };
beforeAll(async () => {
  fixture = await load(SOURCE);
});

async function serve(options?, tools = fixture.tools) {
  fixture.log.length = 0;
  const server = new McpServer({ name: "test", version: "1" });
  mcp.addTools(server, tools, options);
  const client = await clientOf(server);
  const { tools: listed } = await client.listTools();
  const call = (name, args = {}, more?) => client.callTool({ name, arguments: args }, more);
  return { client, call, listed: Object.fromEntries(listed.map((tool) => [tool.name, tool])) };
}

const failure = (text) => ({ isError: true, content: [{ type: "text", text: expect.stringContaining(text) }] });
const saying = (text) => ({ content: [{ type: "text", text }] });

test("lists input and output schemas from the types", async () => {
  const { listed } = await serve();
  expect(listed.plan).toMatchObject({
    description: "Plans a trip.",
    inputSchema: {
      properties: { days: { type: "number", default: 1, description: "How long." } },
      required: ["start"],
    },
    outputSchema: { type: "object", properties: { end: { format: "date-time" } }, required: ["end"] },
  });
  expect(listed.whoAmI.inputSchema.properties).toEqual({});
  expect([listed.forget.outputSchema, listed.scan.outputSchema]).toEqual([undefined, undefined]);
});

test("a tool that is only named in @tools costs no schema of its result", () => {
  const { read } = compile(`function look(): { onlyInResult: number } { return { onlyInResult: 1 }; }
    /** @prompt Go on.\n@tools look */ export declare function ask(): Promise<string>;`);
  expect(read("main.js")).not.toMatch(/onlyInResult: \{ type/);
});

test("decodes arguments and writes results as for a model", async () => {
  const { call } = await serve();
  const end = "2026-01-03T00:00:00.000Z";
  expect(await call("plan", { start: "2026-01-01T00:00:00Z", days: "2" })).toEqual({
    ...saying(JSON.stringify({ end })),
    structuredContent: { end },
  });
  expect((await call("either", { isText: true })).structuredContent).toEqual({ result: "5" });
  expect((await call("either", { isText: false })).structuredContent).toEqual({ result: 5 });
  expect((await call("find")).structuredContent).toEqual({ result: null });
  expect(await call("forget")).toEqual(saying("Done."));
  expect(await call("plan", { start: "soon" })).toEqual(failure("$.start: expected"));
  expect(await call("fail")).toEqual(failure("Out of tea."));
  expect(await call("lie")).toEqual(failure("The tool ran, but its result cannot be shown. The value cannot be"));
});

test("images and PDFs reach a model through both halves", async () => {
  const { client } = await serve();
  expect((await modelCalls(await mcp.mcpTools(client), "scan")).attachments).toEqual([
    { type: "image", mediaType: "image/png", data: PNG },
    { type: "pdf", mediaType: "application/pdf", data: PDF },
  ]);
});

test("the context is the owner's, and never the caller's", async () => {
  const asCaller = ({ call }) => declaim.withOptions({ context: { user: "Eve" } }, () => call("whoAmI"));
  const owned = await serve({ context: { user: "Ada" } });
  expect(await asCaller(owned)).toMatchObject(saying("Ada"));
  expect(await owned.call("whoAmI", { context: { user: "Eve" } })).toEqual(failure("an unknown key"));
  expect(await asCaller(await serve())).toEqual(failure("needs a context"));
  expect(await asCaller(await declaim.withOptions({ context: { user: "Bo" } }, serve))).toMatchObject(saying("Bo"));
  const perRequest = await serve(async ({ mcpReq }) => ({ context: { user: mcpReq.method } }));
  expect(await asCaller(perRequest)).toMatchObject(saying("tools/call"));
});

test("stubs get the owner's model, also where a plain function calls them", async () => {
  const { call } = await serve({ model: testing.scripted(3, 4) });
  expect(await call("count", { text: "a" })).toMatchObject(saying("3"));
  expect(await call("twice", { text: "a" })).toMatchObject(saying("8"));
});

test("a cancelled request aborts its tool", async () => {
  const { call } = await serve();
  const controller = new AbortController();
  const called = call("wait", {}, { signal: controller.signal }).catch(() => {});
  await expect.poll(() => fixture.log).toEqual(["waiting"]);
  controller.abort();
  await called;
  await expect.poll(() => fixture.log).toEqual(["waiting", "aborted"]);
});

test.each([undefined, () => false, () => "yes", () => {}])("with approve as %s, no such call runs", async (approve) => {
  const { call } = await serve({ approve });
  expect(await call("refund", { dollars: 500 })).toEqual(failure("needs an approval"));
  await call("refund", { dollars: 5 });
  expect(fixture.log).toEqual([5]);
});

test("approve sees the arguments that the function will get", async () => {
  const { call } = await serve({ approve: async ({ name, args }) => name === "refund" && args[0] === 500 });
  await call("refund", { Dollars: "500" });
  await call("refund", { dollars: 900 });
  expect(fixture.log).toEqual([500]);
});

test("a plain served tool keeps the guard that the options put on its function", async () => {
  const ran = [];
  const plain = { name: "pay", input: declaim.schemaFrom({ type: "object" }), run: () => ran.push(1) };
  const { call } = await serve({ tools: [declaim.defineTool({ ...plain, needsApproval: true })] }, [
    declaim.defineTool(plain),
  ]);
  expect([await call("pay", {}), ran]).toEqual([failure("needs an approval"), []]);
});

test("serves tools that are defined at run time, with all of their schemas", async () => {
  const { defineTool, schemaFrom } = declaim;
  const notAdmin = { type: "object", properties: { name: { type: "string", not: { const: "admin" } } } };
  const word = z.object({ word: z.string().refine(async (word) => word !== "no") });
  const { call, listed } = await serve({}, [
    defineTool({ name: "greet", input: schemaFrom(notAdmin), run: (input) => input }),
    defineTool({
      name: "echo",
      input: schemaFrom(word),
      output: schemaFrom(notAdmin),
      run: ({ word }) => ({ name: word }),
    }),
  ]);
  expect(listed.greet.inputSchema).toEqual(notAdmin);
  expect(await call("greet", { name: "admin" })).toEqual(failure("$.name"));
  expect(await call("greet", { name: "Ada" })).toEqual(saying('{"name":"Ada"}'));
  expect(await call("echo", { word: "no" })).toEqual(failure("$.word"));
  expect((await call("echo", { word: "yes" })).structuredContent).toEqual({ name: "yes" });
  expect(await call("echo", { word: "admin" })).toEqual(failure("name"));
  expect(listed.echo.outputSchema).toEqual(notAdmin);
});

test("says what is wrong with its arguments", () => {
  const server = new McpServer({ name: "test", version: "1" });
  expect(() => mcp.addTools(server, [() => {}])).toThrow("wrap each function or stub in tool(fn)");
  expect(() => mcp.addTools(server, [fixture.tools[0], fixture.tools[0]])).toThrow('Two tools are named "plan"');
  expect(() => mcp.addTools(server.server, [])).toThrow("takes an McpServer");
});
