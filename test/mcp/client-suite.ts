// What `mcpTools` does with either major version of the SDK's client, against servers that break the rules.
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { connected, declaim, mcp, modelCalls, PDF, PNG, testing } from "./support.js";

const text = (text) => ({ type: "text", text });
const named = (name, more = {}) => ({ name, inputSchema: { type: "object" }, ...more });
const names = (tools) => tools.map(({ name }) => name);
const never = () => new Promise(() => {});

export function clientSuite(newClient) {
  /** Speaks JSON-RPC itself, as the SDK's server would refuse to send much of this. */
  async function serve(list, call = (_params) => ({ content: [text("ran")] }), capabilities = { tools: {} }) {
    const [near, far] = InMemoryTransport.createLinkedPair();
    const received = [];
    const answers = {
      initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities, serverInfo: { name: "s", version: "1" } }),
      "tools/list": Array.isArray(list) ? () => ({ tools: list }) : list,
      "tools/call": call,
    };
    const answer = async (method, params) => {
      const result = await answers[method](params);
      return result.error ? result : { result };
    };
    far.onmessage = async ({ id, method, params }) => {
      received.push({ method, params });
      if (id !== undefined) await far.send({ jsonrpc: "2.0", id, ...(await answer(method, params)) });
    };
    await far.start();
    const sent = (wanted) => received.filter(({ method }) => method === wanted).map(({ params }) => params);
    return { client: await connected(newClient(), near), sent, far, die: () => far.close() };
  }

  async function resultOf(result, more) {
    const { client } = await serve([named("t", more)], () => result);
    const { content, attachments, isError } = await modelCalls(await mcp.mcpTools(client), "t");
    return { content, attachments, isError };
  }

  test("reads every page, an empty cursor's too, and stops at a cursor that comes again", async () => {
    const pages = { first: [["a"], ""], "": [["b", "a"], "2"], 2: [[], "3"], 3: [["c"], ""] };
    const { client } = await serve(({ cursor = "first" }) => ({
      tools: pages[cursor][0].map((name) => named(name)),
      nextCursor: pages[cursor][1],
    }));
    expect(names(await mcp.mcpTools(client))).toEqual(["a", "b", "c"]);
  });

  test("refuses a list that never ends or never comes, and has no tools of a server without any", async () => {
    const endless = await serve(({ cursor = "0" }) => ({ tools: [], nextCursor: String(Number(cursor) + 1) }));
    await expect(mcp.mcpTools(endless.client)).rejects.toThrow("more than 1000 pages");
    await expect(mcp.mcpTools((await serve(never)).client, { timeout: 20 })).rejects.toThrow(/timed out/);
    expect(await mcp.mcpTools((await serve(never, never, {})).client)).toEqual([]);
    await expect(mcp.mcpTools(newClient())).rejects.toThrow(/not connected/i);
  });

  test("maps names that providers refuse, whatever their order, and calls by the server's name", async () => {
    const given = ["a.b", "a_b", "a/b", "fs.read", "1st", "検索", "削除", `${"x".repeat(99)}1`, `${"x".repeat(99)}2`];
    const { client } = await serve(
      given.map((name) => named(name)),
      ({ name }) => ({ content: [text(name)] }),
    );
    const tools = await mcp.mcpTools(client);
    expect(new Set(names(tools)).size).toBe(given.length);
    expect(names(tools)).toEqual(expect.arrayContaining(["a_b", "fs_read", "_1st"]));
    for (const [index, { name }] of tools.entries()) {
      expect(name).toMatch(/^[A-Za-z_][\w-]{0,63}$/);
      expect((await modelCalls(tools, name)).content).toBe(given[index]);
    }
    const reversed = await serve(given.toReversed().map((name) => named(name)));
    expect(names(await mcp.mcpTools(reversed.client))).toEqual(names(tools).toReversed());
    expect(names(await mcp.mcpTools(client, { prefix: "my.", only: ["fs.read"] }))).toEqual(["my_fs_read"]);
    expect(names(await mcp.mcpTools(client, { only: ({ name }) => name === "a_b" }))).toEqual(["a_b"]);
    await expect(mcp.mcpTools(client, { only: ["fs_read"] })).rejects.toThrow(/only names "fs_read".*fs\.read/);
  });

  test("reports each tool that cannot be used, and keeps the rest", async () => {
    const remote = { type: "object", properties: { a: { $ref: "other.json" } } };
    const { client } = await serve([
      named("remote", { inputSchema: remote }),
      named("list", { inputSchema: { type: "array" } }),
      { name: "none" },
      named("task", { execution: { taskSupport: "required" } }),
      named("untyped", { inputSchema: {} }),
      named("oddOutput", { outputSchema: remote }),
      named("typo", { inputSchema: { properties: { n: { maximun: 5 }, s: { pattern: "^(?!\\.)(a+)+$" } } } }),
      named("backreference", { inputSchema: { properties: { s: { pattern: "(a)\\1" } } } }),
    ]);
    const skipped = [];
    const tools = await mcp.mcpTools(client, { onSkip: (name, error) => skipped.push([name, error.message]) });
    expect(names(tools)).toEqual(["untyped", "oddOutput", "typo"]);
    expect(skipped).toEqual([
      ["remote", expect.stringContaining('"$ref"')],
      ["list", expect.stringContaining("not the schema of an object")],
      ["none", expect.stringContaining("not the schema of an object")],
      ["task", expect.stringContaining("only as a task")],
      ["backreference", expect.stringContaining("linear time")],
    ]);
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    await mcp.mcpTools(client, { only: ["task", "untyped"] });
    expect(warn.mock.calls).toEqual([[expect.stringContaining('The MCP tool "task" is left out')]]);
  });

  test("validates arguments before it calls", async () => {
    const inputSchema = { type: "object", properties: { n: { type: "integer", minimum: 1 } }, required: ["n"] };
    const { client, sent } = await serve([{ name: "t", description: "Counts.", inputSchema }]);
    const tools = await mcp.mcpTools(client);
    expect(tools[0].description).toBe("Counts.");
    expect((await modelCalls(tools, "t", { n: 0 })).content).toMatch(/not run.*\n- \$\.n: expected/);
    expect(sent("tools/call")).toEqual([]);
    await modelCalls(tools, "t", { n: "2" });
    expect(sent("tools/call")).toEqual([{ name: "t", arguments: { n: 2 }, _meta: expect.anything() }]);
  });

  test.each([
    [{ content: [text("a"), text("b")] }, "a\nb"],
    [{ content: [] }, "Done."],
    [{ content: [text("")] }, ""],
    [{ content: [], structuredContent: { n: 1 } }, '{"n":1}'],
    [{ content: [text('{ "n": 1 }')], structuredContent: { n: 1 } }, '{ "n": 1 }'],
    [{ content: [text("hi")], structuredContent: { result: "hi" } }, "hi"],
    [{ content: [text("Found one.")], structuredContent: { id: 7 } }, 'Found one.\n{"id":7}'],
    [{ content: [{ type: "resource", resource: { uri: "x:a", text: "é" } }] }, "[resource x:a]\né"],
    [
      { content: [{ type: "resource", resource: { uri: "x:a", mimeType: "text/csv", blob: "w6k=" } }] },
      "[resource x:a]\né",
    ],
    [{ content: [{ type: "audio", mimeType: "audio/wav", data: "AAAA" }] }, "[audio/wav data, which cannot be shown]"],
    [
      { content: [{ type: "image", mimeType: "image/bmp", data: "Qk0AAAAA" }] },
      "[image/bmp data, which cannot be shown]",
    ],
  ])("gives the model %j", async (result, content) => {
    expect(await resultOf(result)).toEqual({ content });
  });

  test("gives images and PDFs as attachments, by what they are, and never as text", async () => {
    const image = { type: "image", mimeType: "image/jpeg", data: PNG };
    const result = await resultOf({
      content: [image, { type: "resource", resource: { uri: "x:a", blob: PDF } }],
      structuredContent: { image },
    });
    expect(result.attachments).toEqual([
      { type: "image", mediaType: "image/png", data: PNG },
      { type: "pdf", mediaType: "application/pdf", data: PDF },
    ]);
    expect(result.content).toContain("[attachment 1: image]\n[resource x:a]\n[attachment 2: pdf]");
    expect(result.content).not.toContain(PNG);
  });

  test("gives the tool's own error, and a result that its schema forbids with a note", async () => {
    const outputSchema = { type: "object", properties: { at: { type: "string", format: "date-time" } } };
    const given = async (result) => {
      const { client } = await serve([named("t", { outputSchema })], () => ({ content: [text("Booked.")], ...result }));
      // The SDK checks results itself, once it has listed the tools.
      await client.listTools();
      const { content, isError } = await modelCalls(await mcp.mcpTools(client), "t");
      return { content, isError };
    };
    expect(await given({ isError: true })).toEqual({ content: "Booked.", isError: true });
    expect(await given({ structuredContent: { at: "2027-05-01T10:00:00" } })).toEqual({
      content: expect.stringMatching(
        /^Booked\.\n\{"at":"2027-05-01T10:00:00"\}\nNote: the tool ran.*\n- \$\.at: Expected/,
      ),
    });
    expect(await given({})).toEqual({ content: expect.stringMatching(/^Booked\.\nNote:.*\n.*no structured content/) });
    const dated = { ...text("Booked."), annotations: { lastModified: "yesterday" } };
    expect(await resultOf({ content: [dated] })).toEqual({ content: "Booked." });
  });

  test("a call that was sent and not answered may have had its effect", async () => {
    const hangs = await serve([named("t")], never);
    const late = await modelCalls(await mcp.mcpTools(hangs.client, { timeout: 200 }), "t");
    expect([late.isError, late.content]).toEqual([true, expect.stringMatching(/timed out.*may have had its effect/)]);

    const dies = await serve([named("t")], () => dies.die().then(never));
    const tools = await mcp.mcpTools(dies.client);
    expect((await modelCalls(tools, "t")).content).toMatch(/closed.*may have had its effect/);
    expect((await modelCalls(tools, "t")).content).toBe("The tool failed: Not connected");
    expect((await resultOf({ error: { code: -32602, message: "No." } })).content).toMatch(/^The tool failed: .*No\.$/);
  });

  test("progress extends the timeout", async () => {
    const { client, far } = await serve([named("t")], async ({ _meta: { progressToken } }) => {
      for (const progress of [1, 2, 3]) {
        await vi.advanceTimersByTimeAsync(40_000);
        await far.send({ jsonrpc: "2.0", method: "notifications/progress", params: { progressToken, progress } });
      }
      return { content: [text("ran")] };
    });
    const tools = await mcp.mcpTools(client);
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    expect((await modelCalls(tools, "t")).content).toBe("ran");
  });

  test("an abort reaches the server", async () => {
    const controller = new AbortController();
    const { client, sent } = await serve([named("t")], () => {
      controller.abort();
      return never();
    });
    const called = modelCalls(await mcp.mcpTools(client), "t", {}, { signal: controller.signal });
    await expect(called).rejects.toThrow(declaim.AbortError);
    await expect.poll(() => sent("notifications/cancelled")).toHaveLength(1);
  });

  test.each([[true], [["drop"]], [(tool, input) => !tool.annotations?.readOnlyHint && input.all === true]])(
    "a call that needs approval, by %s, waits for it",
    async (needsApproval) => {
      const { client, sent } = await serve([named("drop"), named("look", { annotations: { readOnlyHint: true } })]);
      const tools = await mcp.mcpTools(client, { needsApproval });
      const model = testing.scripted(testing.toolCall("drop", { all: true }));
      const chat = new declaim.Chat({ model, tools }).addUserMessage("Go on.");
      const error = await chat.complete().catch((error) => error);
      expect([error.name, sent("tools/call")]).toEqual(["ApprovalError", []]);
      await new declaim.Chat({ tools, messages: error.messages }).runCalls();
      expect(sent("tools/call")).toMatchObject([{ name: "drop", arguments: { all: true } }]);
      if (needsApproval !== true) expect((await modelCalls(tools, "look", { all: true })).content).toBe("ran");
      await expect(mcp.mcpTools(client, { needsApproval: ["dorp"] })).rejects.toThrow('needsApproval names "dorp"');
    },
  );
}
