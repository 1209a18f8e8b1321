import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { STDIO_DEFAULT_MAX_BUFFER_SIZE } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { CLI, node, project, ROOT } from "../support/compile.js";
import { MAJORITY } from "../support/majority.js";
import { expectServed, MODULE } from "./served-module.js";
import { connected, mcp, modelCalls, newClient } from "./support.js";

const ARGS = [CLI, "mcp", "tools.ts", "--setup", "setup.ts"];
const LIGHT = { compilerOptions: { types: [] } };
const WAIT = { timeout: 50_000 };

function start(cwd, args) {
  const child = spawn(process.execPath, args, { cwd });
  onTestFinished(() => void child.kill());
  const written = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (written[name] += chunk));
  return { child, written, ended: once(child, "close") };
}

test("serves a module on stdio, whatever it prints, and reports the exports that it cannot serve", async () => {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: ARGS,
    cwd: project(MODULE),
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr.on("data", (chunk) => (stderr += chunk));
  const client = newClient();
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await expectServed(await connected(client, transport));
  expect(errors).toEqual([]);
  await expect.poll(() => stderr).toContain("no line endby descriptorfrom a child");
  expect(stderr).toMatch(/tools\.ts\(\d+,\d+\): error .*misspelt/);
  expect(stderr).toContain("broken is not served. It has build errors.");
  expect(stderr).toMatch(/first is not served.*is generic/);
  expect(stderr).toMatch(/each is not served.*visit.*no JSON form/);
  expect(stderr).toContain("toString is not served. The SDK refuses");
  expect(stderr).toContain("LIMIT is not served");
  expect(stderr).toContain("Calls of wipe that need approval are refused");
});

test("serves a CommonJS project over HTTP, to both protocols, and only under a local name", async () => {
  const { child, written, ended } = start(project(MODULE, { type: "commonjs" }), [...ARGS, "--http", "0"]);
  await expect.poll(() => written.stderr, WAIT).toContain("Serving 8 tools at http://127.0.0.1:");
  const url = new URL(/http:\S+\/mcp/.exec(written.stderr)[0]);
  const connect = (mode?) => connected(newClient(mode), new StreamableHTTPClientTransport(url));
  await expectServed(await connect());
  const modern = await connect("auto");
  expect(modern.getProtocolEra()).toBe("modern");
  await expectServed(modern);
  expect((await modelCalls(await mcp.mcpTools(modern), "add", { a: 1, b: 2 })).content).toBe("3");

  for (const headers of [{ host: "elsewhere.example" }, { origin: "https://elsewhere.example" }]) {
    const [response] = await once(request(url, { method: "POST", headers }).end(), "response");
    expect(response.resume().statusCode).toBe(403);
  }
  child.kill();
  expect(await ended).toEqual([0, null]);
  await expect(fetch(url)).rejects.toThrow("fetch failed");
});

test("serves a stub that wraps another", async () => {
  const cwd = project({
    "majority.ts": MAJORITY,
    "setup.ts": `import { setDefaults } from "declaim";
      import { scripted } from "declaim/testing";
      setDefaults({ model: scripted({ legs: 6 }, { legs: 8 }, { legs: 8 }) });`,
    "tools.ts": `import { majority } from "./majority.js";
      /** @prompt Count the legs of {animal}. */
      declare function count(animal: string): Promise<{ legs: number }>;
      /** Counts with care. */
      export const surely = majority(count);`,
  });
  const transport = new StdioClientTransport({ command: process.execPath, args: ARGS, cwd, stderr: "ignore" });
  const client = await connected(newClient(), transport);
  expect((await client.listTools()).tools).toMatchObject([{ name: "surely", description: "Counts with care." }]);
  const { structuredContent } = await client.callTool({ name: "surely", arguments: { animal: "a spider" } });
  expect(structuredContent).toEqual({ legs: 8 });
});

test("ends with its input, from any folder, for a file that tsconfig.json leaves out", async () => {
  const folder = project(
    {
      "main.ts": "export {};",
      ".hidden/one.mts": "declare const setInterval: any; setInterval(() => {}, 99); export const one = () => 1;",
    },
    LIGHT,
  );
  const { child, written, ended } = start(ROOT, [CLI, "mcp", join(folder, ".hidden/one.mts")]);
  child.stdin.end();
  expect(await ended).toEqual([0, null]);
  expect(written).toEqual({ stdout: "", stderr: "declaim: Serving 1 tool on standard input and output: one\n" });
});

test("ends, and leaves no client waiting, after a message that is too large for the SDK", async () => {
  const { child, written, ended } = start(project("export const one = () => 1;", LIGHT), [CLI, "mcp", "main.ts"]);
  child.stdin.on("error", () => {}).write("x".repeat(STDIO_DEFAULT_MAX_BUFFER_SIZE + 1));
  await ended;
  expect(written.stderr).toMatch(/declaim: .*exceeded maximum size/);
});

test.each([
  [["tsconfig.json"], "takes one TypeScript source file"],
  [["missing.ts"], "There is no missing.ts"],
  [["empty.ts", "--http", "web"], "'web' is invalid. It takes a port from 0 to 65535."],
  [["empty.ts"], "exports no function, stub or tool"],
  [["throws.ts"], /Error: No database\.\n +at .*throws\.ts:2/],
])("mcp %j fails, and says why", (args, reason) => {
  const files = { "empty.ts": "", "throws.ts": 'export function f(): void {}\nthrow new Error("No database.");' };
  const { status, stdout, stderr } = node(project(files, LIGHT), CLI, "mcp", ...args);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(reason);
});
