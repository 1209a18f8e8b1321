import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { calls, serve } from "../../calls/support.js";
import { clientSuite } from "../../mcp/client-suite.js";
import { expectServed, MODULE } from "../../mcp/served-module.js";
import { connected, declaim, mcp, modelCalls, PNG } from "../../mcp/support.js";
import { compatibleAt } from "../../support/dataframe-example.js";
import { emptyProject, installedProject, ROOT } from "../support/index.js";
import { sharedInstall } from "../support/install.js";
import { MCP } from "./packages.js";

const installed = await sharedInstall(MCP);
const sdk = (path) => createRequire(join(installed, "package.json"))(`@modelcontextprotocol/${path}`);
const INFO = { name: "test", version: "1" };
const CLIENTS = {
  "1.x": { ...sdk("sdk/client/index.js"), ...sdk("sdk/client/stdio.js"), ...sdk("sdk/client/streamableHttp.js") },
  "2.x": { ...sdk("client"), ...sdk("client/stdio") },
};
const compilerOptions = { target: "es2022", module: "nodenext", types: ["node"], strict: true, skipLibCheck: true };

function startClient(version, args, cwd?) {
  const { Client, StdioClientTransport } = CLIENTS[version];
  const transport = new StdioClientTransport({ command: process.execPath, args, cwd, stderr: "ignore" });
  return connected(new Client(INFO), transport);
}

const referenceServer = (name) => join(installed, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

describe("a 1.x client", () => clientSuite(() => new CLIENTS["1.x"].Client(INFO)));

describe.each(["1.x", "2.x"])("a %s client", (version) => {
  test("uses server-everything", async () => {
    const client = await startClient(version, [referenceServer("everything"), "stdio"]);
    const skipped = [];
    const tools = await mcp.mcpTools(client, { onSkip: (name) => skipped.push(name) });
    expect(skipped).toEqual(["simulate-research-query"]);
    expect(tools).toHaveLength((await client.listTools()).tools.length - 1);
    for (const { parameters } of tools)
      for (const dialect of [declaim.openaiDialect, declaim.anthropicDialect])
        expect(dialect.lower(parameters).schema.type).toBe("object");

    expect((await modelCalls(tools, "get-sum", { a: 2, b: "3" })).content).toBe("The sum of 2 and 3 is 5.");
    expect((await modelCalls(tools, "get-sum", { a: 2 })).content).toMatch(/not run.*\n- \$\.b: expected/);
    expect((await modelCalls(tools, "get-tiny-image")).attachments).toMatchObject([{ mediaType: "image/png" }]);
    const weather = await modelCalls(tools, "get-structured-content", { location: "Chicago" });
    expect(JSON.parse(weather.content)).toMatchObject({ temperature: expect.any(Number) });
    expect((await modelCalls(tools, "get-resource-links", { count: 1 })).content).toContain('"uri":"demo://');

    const slow = ["trigger-long-running-operation", { duration: 60, steps: 1 }] as const;
    const impatient = await mcp.mcpTools(client, { only: [slow[0]], timeout: 1500 });
    expect((await modelCalls(impatient, ...slow)).content).toMatch(/timed out.*may have had its effect/);
    const running = modelCalls(tools, ...slow);
    process.kill(client.transport.pid, "SIGKILL");
    expect((await running).content).toMatch(/closed|Not connected|EPIPE/);
  });

  test("uses server-filesystem", async () => {
    const { folder } = emptyProject({ "inside/note.txt": "Tea at five.", "outside.txt": "" });
    const path = (name) => join(folder, "inside", name);
    writeFileSync(path("dot.png"), PNG, "base64");
    const client = await startClient(version, [referenceServer("filesystem"), path("")]);
    const tools = await mcp.mcpTools(client, {
      prefix: "fs_",
      needsApproval: ({ annotations }) => !annotations?.readOnlyHint,
    });
    expect(tools).toHaveLength((await client.listTools()).tools.length);
    expect((await modelCalls(tools, "fs_read_text_file", { path: path("note.txt") })).content).toBe("Tea at five.");
    const picture = await modelCalls(tools, "fs_read_media_file", { path: path("dot.png") });
    expect(picture.attachments).toEqual([{ type: "image", mediaType: "image/png", data: PNG }]);
    expect(picture.content).not.toContain(PNG);
    const denied = await modelCalls(tools, "fs_read_text_file", { path: path("../outside.txt") });
    expect([denied.isError, denied.content]).toEqual([true, expect.stringContaining("Access denied")]);

    const waiting = await modelCalls(tools, "fs_write_file", { path: path("note.txt"), content: "Six." }).catch(
      (e) => e,
    );
    expect([waiting.name, readFileSync(path("note.txt"), "utf8")]).toEqual(["ApprovalError", "Tea at five."]);
    await new declaim.Chat({ tools, messages: waiting.messages }).runCalls();
    expect(readFileSync(path("note.txt"), "utf8")).toBe("Six.");
  });
});

async function servedProject(typescript, type) {
  const project = await installedProject(MCP, {
    ...MODULE,
    "package.json": { type },
    "tsconfig.json": { compilerOptions },
  });
  const folderOf = (name) => join(project.folder, "node_modules", name);
  if (typescript !== 6) {
    rmSync(folderOf("typescript"), { recursive: true });
    renameSync(folderOf(`typescript-${typescript}`), folderOf("typescript"));
  }
  return project;
}

const COMMAND = ["mcp", "tools.ts", "--setup", "setup.ts"];

test.each([
  [5, "module", "2.x"],
  [5, "commonjs", "1.x"],
  [7, "module", "1.x"],
  [7, "commonjs", "2.x"],
])("declaim mcp, with TypeScript %i, as %s, serves a %s client", async (typescript, type, version) => {
  const { folder } = await servedProject(typescript, type);
  await expectServed(await startClient(version, ["node_modules/.bin/declaim", ...COMMAND], folder));
});

test("declaim mcp --http serves a 1.x client, and names a package that is missing", async () => {
  const project = await servedProject(7, "module");
  const command = ["declaim", ...COMMAND, "--http", "0"];
  const [url] = await project.start(command).waitFor(/http:\/\/127\S+\/mcp/);
  const { Client, StreamableHTTPClientTransport } = CLIENTS["1.x"];
  await expectServed(await connected(new Client(INFO), new StreamableHTTPClientTransport(new URL(url))));
  const taken = await project.attempt([...command.slice(0, -1), new URL(url).port]);
  expect(taken.stderr).toContain("cannot be used (EADDRINUSE)");
  rmSync(join(project.folder, "node_modules/@modelcontextprotocol/node"), { recursive: true });
  expect((await project.attempt(command)).stderr).toContain("Run: npm install @modelcontextprotocol/node");
});

test("the SDK's own types fit, and a 1.x server is refused with advice", async () => {
  const project = await servedProject(7, "module");
  project.write({
    "tsconfig.json": { compilerOptions: { ...compilerOptions, noEmit: true }, files: ["types.ts"] },
    "types.ts": `
      import { Client } from "@modelcontextprotocol/client";
      import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
      import { McpServer, type ServerContext } from "@modelcontextprotocol/server";
      import { addTools, mcpTools } from "declaim/mcp";
      const info = { name: "a", version: "1" };
      const tools = [...(await mcpTools(new Client(info))), ...(await mcpTools(new OldClient(info)))];
      addTools(new McpServer(info), tools, ({ http }: ServerContext) => ({ context: http?.authInfo }));`,
  });
  expect(await project.run("node node_modules/typescript/bin/tsc")).toBe("");
  expect(() => mcp.addTools(new (sdk("sdk/server/mcp.js").McpServer)(INFO), [])).toThrow("server 2.x");
});

test("the example serves its functions to its own stub", async () => {
  const project = await installedProject(MCP);
  for (const name of ["src", "tsconfig.json"])
    cpSync(join(ROOT, "examples/mcp", name), join(project.folder, name), { recursive: true });
  await project.run("declaim build");
  const server = await serve([
    calls(["library_search", { query: "austen" }]),
    calls(["library_borrow", { id: 2 }], ["library_borrow", { id: 1 }]),
    '{"reply":"Here you are.","lentTitles":["Persuasion"]}',
  ]);
  const environment = compatibleAt(server.url, "test");
  expect(await project.run("node dist/main.js", environment)).toBe("Here you are.\nLent: Persuasion\n");
  const results = server.requests[2].messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  expect(results).toEqual([
    expect.stringMatching(/^\[\{"id":1.*"dueBack":"2030-03-01T00:00:00.000Z"\}\]$/),
    expect.stringContaining("Book 2 is not on the shelf."),
    expect.stringContaining('"title":"Persuasion"'),
  ]);
});
