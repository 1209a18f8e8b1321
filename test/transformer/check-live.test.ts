import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { buildProject, CLI, project } from "../support/compile.js";
import { MAJORITY } from "../support/majority.js";

const KEY = "dummy-key-0123456789";
const LIGHT = { compilerOptions: { types: [] } };

const CUT_OFF = {
  "/v1/responses": { status: "incomplete", incomplete_details: { reason: "max_output_tokens" }, output: [] },
  "/v1/chat/completions": { choices: [{ index: 0, message: { content: '{"na' }, finish_reason: "length" }] },
  "/v1/messages": { type: "message", content: [{ type: "text", text: '{"na' }], stop_reason: "max_tokens" },
};

/** All three APIs. It cuts every reply off, unless `refuse` gives a status and a message. */
async function provider({ records = {}, refuse = (_body) => undefined } = {}) {
  const requests = [];
  const lookUps = [];
  const server = createServer(async (request, response) => {
    const answer = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const fail = (status, message) => answer(status, { error: { message } });
    if (!Object.values(request.headers).some((value) => value.includes(KEY))) return fail(401, "Incorrect API key.");
    if (request.method === "GET") {
      const name = request.url.replace("/v1/models/", "");
      lookUps.push(name);
      return records[name] ? answer(200, records[name]) : fail(404, "Not found.");
    }
    const body = await json(request);
    requests.push(body);
    if (body.max_output_tokens < 16) return fail(400, "max_output_tokens is below the minimum of 16.");
    if (body.max_tokens <= body.thinking?.budget_tokens) return fail(400, "max_tokens must exceed the budget.");
    const refusal = refuse(body);
    return refusal ? fail(...refusal) : answer(200, CUT_OFF[request.url]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const urls = { OPENAI_BASE_URL: `${origin}/v1`, ANTHROPIC_BASE_URL: origin };
  return { requests, lookUps, urls, env: { ...urls, OPENAI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY } };
}

function run(cwd, env, ...args) {
  return new Promise((resolve) =>
    execFile(process.execPath, args, { cwd, env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    ),
  );
}

const checkLive = (folder, env, ...args) => run(folder, env, CLI, "check", "--live", ...args);

const folder = project(
  {
    "stubs.ts": `import { fallback, type OneOf } from "declaim";
      import { anthropic } from "declaim/anthropic";
      import { compatible } from "declaim/openai";
      interface Person { name: string; age?: number }
      /** Finds a person. */ function search(query: string): string { return query; }
      const thinking = { type: "enabled", budget_tokens: 1024 };
      const both = fallback(
        anthropic("claude-opus-4-5", { providerOptions: { thinking } }),
        compatible("small", { mode: "tool", providerOptions: { max_tokens: 4000 } }),
      );
      /** @prompt Who is {who}?
       * @tools search */
      export declare function person(who: string): Promise<Person>;
      /** @prompt Classify.
       * @model anthropic:claude-sonnet-5-6 */
      export declare function classify(labels: string[]): Promise<OneOf<"labels">>;
      /** @prompt List people.
       * @model {both} */
      export declare function people(): AsyncIterable<Person>;`,
    "real.mjs": `import { classify, people, person } from "./out/stubs.js";
      await person("Ada").catch(() => {});
      await classify(["first", "second"]).catch(() => {});
      await people().done.catch(() => {});`,
    "setup.ts": `import { setDefaults } from "declaim";
      import { compatible } from "declaim/openai";
      import { person } from "./stubs.js";
      setDefaults({ model: compatible("from-setup") });
      await person("a call that a script makes");`,
    // As Notepad saves it.
    "keys.env": `\ufeffOPENAI_API_KEY=${KEY}\r\nANTHROPIC_API_KEY=${KEY}\r\n`,
  },
  LIGHT,
);

const byModel = (requests) => Object.fromEntries(requests.map((body) => [body.model, body]));

test("each stub's model gets the request of a real call, with a stand-in prompt and the least limit", async () => {
  const isFailing = { now: false };
  const { requests, lookUps, env } = await provider({
    records: { current: { shutdown_date: null }, "claude-sonnet-5-6": { lifecycle: "active", retires_at: null } },
    refuse: ({ model }) => (isFailing.now && model === "claude-opus-4-5" ? [400, "Try the fallback."] : undefined),
  });
  env.DECLAIM_MODEL = "openai:current";
  const { code, output } = await checkLive(folder, env);
  expect(output).toContain("Sending 4 requests for 16 tokens of reply, and 4 requests for a shutdown date, to");
  expect(output).toMatch(/^ok +person \(stubs.ts:\d+\) on openai:current$/m);
  expect(output).toMatch(/^note +compatible:small: The server did not say/m);
  expect(output).toContain("Live: 4 accepted, 0 errors, 0 warnings.");
  expect([code, requests.length, lookUps.length]).toEqual([0, 4, 4]);
  const probes = byModel(requests.splice(0));
  expect(probes).toMatchObject({
    current: { max_output_tokens: 16, tools: [{ name: "search" }], text: { format: { strict: true } } },
    "claude-sonnet-5-6": { max_tokens: 16 },
    "claude-opus-4-5": { max_tokens: 1040, stream: true },
    small: { max_tokens: 16, tool_choice: expect.anything() },
  });

  expect(buildProject(folder)).toEqual([]);
  isFailing.now = true;
  await run(folder, env, "real.mjs");
  const withoutPrompts = (bodies) =>
    Object.entries(bodies)
      .sort()
      .map(([, { messages, input, max_tokens, max_output_tokens, ...rest }]) => rest);
  expect(withoutPrompts(probes)).toEqual(withoutPrompts(byModel(requests)));
});

test("a refusal is an error in the provider's words, and so is a model that is shut down", async () => {
  const refusals = {
    old: [404, "The model old does not exist."],
    "claude-sonnet-5-6": [400, `The schema is too complex for ${KEY}.`],
    small: [400, "Could not finish the message because max_tokens or model output limit was reached."],
  };
  const { env } = await provider({
    refuse: ({ model }) => refusals[model],
    records: {
      old: { shutdown_date: "2020-01-31" },
      small: { shutdown_date: "2999-03-01" },
      "claude-sonnet-5-6": { lifecycle: "retired", retires_at: "2021-02-03T00:00:00Z" },
      "claude-opus-4-5": { lifecycle: "deprecated", retires_at: "2022-04-05T00:00:00Z" },
    },
  });
  const { code, output } = await checkLive(folder, { ...env, DECLAIM_MODEL: "openai:old" });
  expect(output).toMatch(/^error +person .* on openai:old\n.*The model old does not exist/m);
  expect(output).toMatch(/^error +classify .*\n.*The schema is too complex for \[redacted\]/m);
  expect(output).toMatch(/^ok +people .* on compatible:small$/m);
  expect(output).toContain("error   openai:old: It was shut down on 2020-01-31.");
  expect(output).toContain("error   anthropic:claude-sonnet-5-6: It was shut down on 2021-02-03.");
  expect(output).toContain("warning compatible:small: It will be shut down on 2999-03-01.");
  expect(output).toContain("warning anthropic:claude-opus-4-5: It was due to be shut down on 2022-04-05.");
  expect(output).toContain("Live: 2 accepted, 4 errors, 2 warnings.");
  expect(code).toBe(1);
});

test("--env gives the keys and --setup the default model, and a call made on loading is not sent", async () => {
  const { requests, urls } = await provider();
  const { code, output } = await checkLive(folder, urls, "--env", "keys.env", "--setup", "setup.ts");
  expect(output).toMatch(/^ok +person .* on compatible:from-setup$/m);
  expect([code, requests.length]).toEqual([0, 4]);
  expect(JSON.stringify(requests)).not.toContain("a call that a script makes");
});

test("a stub with no model is an error, and a reason that stubs share is printed once", async () => {
  const { env } = await provider();
  const { code, output } = await checkLive(folder, { ...env, ANTHROPIC_API_KEY: "another" });
  expect(output).toMatch(/^error +person \(stubs.ts:\d+\)\n +No model is configured/m);
  expect(output).toMatch(/^error +classify .*\nerror +people .*\n.*401 .*Incorrect API key/m);
  expect(code).toBe(1);
});

test("a generic stub's model is tried with no schema, and a note says so", async () => {
  const { requests, env } = await provider();
  const source = `import type { FunctionSchema } from "declaim";
    /** @prompt Extract from {text}. */
    export declare function extract<T>(schema: FunctionSchema<T>, text: string): Promise<T>;`;
  const { code, output } = await checkLive(project(source, LIGHT), { ...env, DECLAIM_MODEL: "openai:current" });
  expect(output).toMatch(/^note +extract .* is generic, so the schema of its answer is left out.\nok +extract/m);
  expect([code, requests.map(({ text }) => text?.format)]).toEqual([0, [undefined]]);
});

test("an exported wrapper is tried with its own model, and a plain function is left out", async () => {
  const { requests, env } = await provider();
  const files = {
    "majority.ts": MAJORITY,
    "say.ts": "/** @prompt Say {word}. */ export declare function say(word: string): Promise<string>;",
    "wrappers.ts": `import { configure } from "declaim";
      import { compatible } from "declaim/openai";
      import { majority } from "./majority.js";
      import { say } from "./say.js";
      const examples = [{ args: ["a secret"] as [string], expected: "hush" }];
      export const surely = majority(configure(say, { model: compatible("other"), examples }));
      export const logged = ((fn: typeof say) => (word: string) => fn(word))(say);`,
    "route.ts": `import { say } from "./say.js";
      export const POST = ((fn: typeof say) => (request: { body: string }) => fn(request.body))(say);
      throw new Error("Only a server can load this.");`,
  };
  const { code, output } = await checkLive(project(files), { ...env, DECLAIM_MODEL: "openai:current" });
  expect(output.match(/^ok.*/gm)).toEqual([
    "ok      say (say.ts:1) on openai:current",
    "ok      surely (wrappers.ts:6) on compatible:other",
  ]);
  expect([code, requests.length]).toEqual([0, 2]);
  expect(JSON.stringify(requests)).not.toContain("a secret");
});

test.each([
  ["code that exits", "{}", "(globalThis as any).process.exit(0);", 2, "the project's code ended the process"],
  ["code that throws", "{}", 'throw new Error("DATABASE_URL is not set");', 1, "DATABASE_URL is not set"],
  ["a build error", "{missing}", "", 1, "No request was sent."],
])("%s is no success", async (_, prompt, statement, status, reason) => {
  const { requests, env } = await provider();
  const source = `/** @prompt Say ${prompt} */ export declare function say(): Promise<string>;\n${statement}`;
  const { code, output } = await checkLive(project(source, LIGHT), { ...env, DECLAIM_MODEL: "openai:current" });
  expect(output).toContain(reason);
  expect([code, requests]).toEqual([status, []]);
});
