// A run, an error and a recording on each kind of model. `studio.test.ts` has those of Chat Completions.
import { createRequire } from "node:module";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { afterAll, describe, expect, test } from "vitest";
import { MESSAGES, RESPONSES, sendTurn } from "../providers/support/simulated.js";
import { refusing, sendJson, serve } from "../providers/support/wire.js";
import { compile, ROOT, write } from "../support/compile.js";
import { startStudio } from "./client.js";
import { MODEL_KEY } from "./fixture.js";

const LOCAL_REPLIES = '\'{"euros":3}\', new Error("out of memory")';
const built = compile({
  "main.ts": `function priceOf(item: string): number { return item.length; }
    /**
     * @tools priceOf
     * @prompt What does {item} cost?
     */
    export declare function cost(item: string): Promise<{ euros: number }>;
    /** @prompt Guess what {item} costs. */
    export declare function guess(item: string): Promise<{ euros: number }>;`,
  ".env": "",
  "tiny.gguf": "GGUF",
  "setup.mjs": `import { register } from "node:module";
    register("./hooks.mjs", import.meta.url);`,
  "hooks.mjs": `export const resolve = (name, context, next) =>
    next(name === "node-llama-cpp" ? new URL("llama.mjs", import.meta.url).href : name, context);`,
});
const { folder } = built;
const contents = `import { standIn } from "./test/providers/local/stand-in.ts";
  export const { LlamaChat, getLlama, resolveChatWrapper } = standIn(${LOCAL_REPLIES}).library;`;
const outfile = join(folder, "llama.mjs");
buildSync({ stdin: { contents, resolveDir: ROOT }, bundle: true, platform: "node", format: "esm", outfile });

const keys = { OPENAI_API_KEY: MODEL_KEY, ANTHROPIC_API_KEY: MODEL_KEY };
const { trial, received, close } = await startStudio(folder, keys, "main.ts", "--env", ".env", "--setup", "setup.mjs");
afterAll(close);

/** Saves a run's recording into the project, and replays it with no model. */
async function replayed(stub, { recording }) {
  const { saved } = await trial("saveRecording", stub, {}, { recording: recording.text });
  const { withRecording } = createRequire(import.meta.url)(join(ROOT, "dist/src/entries/testing.js"));
  const stubs = await built.load();
  return withRecording(join(folder, saved.file), () => stubs[stub]("tea"));
}

describe.each([
  {
    model: "anthropic:claude-sonnet-4-5",
    protocol: MESSAGES,
    path: "/v1/messages",
    usage: { input_tokens: 10, cache_read_input_tokens: 7, cache_creation_input_tokens: 3, output_tokens: 5 },
    counts: { tokens: [20, 5], tokenParts: { cacheReadTokens: 7, cacheWriteTokens: 3 } },
  },
  {
    model: "openai:gpt-5",
    protocol: RESPONSES,
    path: "/responses",
    usage: {
      input_tokens: 10,
      input_tokens_details: { cached_tokens: 7 },
      output_tokens: 5,
      output_tokens_details: { reasoning_tokens: 2 },
    },
    counts: { tokens: [10, 5], tokenParts: { cacheReadTokens: 7, reasoningTokens: 2 } },
  },
])("$model", ({ model, protocol, path, usage, counts }) => {
  async function answering(...handlers) {
    const server = await serve(...handlers);
    write(folder, { ".env": `OPENAI_BASE_URL=${server.baseURL}\nANTHROPIC_BASE_URL=${server.baseURL}` });
    return server;
  }

  test("a streamed run with a tool is shown as it was sent, and its recording replays", async () => {
    const turns = [{ calls: [{ name: "priceOf", arguments: '{"item":"tea"}' }] }, { text: '{"euros":3}' }];
    const { baseURL, requests } = await answering(
      ...turns.map((turn, at) =>
        refusing(
          protocol.faults,
          sendTurn(protocol, at, () => turn),
        ),
      ),
    );
    const run = await trial("run", "cost", { item: "tea" }, { model });
    expect(run).toMatchObject({ result: { value: { euros: 3 } }, request: { model }, reply: { tokens: [10, 5] } });
    const sent = run.events.filter(({ type }) => type === "sent").map(({ url, body }) => [url, body]);
    expect(sent).toEqual(requests.map(({ body }) => [baseURL + path, body]));
    expect(await replayed("cost", run)).toEqual({ euros: 3 });
    expect(requests).toHaveLength(2);
  });

  test("each try of a request is told, then its tokens or its error, with no key", async () => {
    const busy = sendJson({ error: { message: `Bad gateway for ${MODEL_KEY}` } }, 502, { "retry-after": "0" });
    const answer = sendJson({ ...protocol.write({ text: '{"euros":3}' }, "state0").whole, usage });
    const { requests } = await answering(busy, answer, busy);
    const run = () => trial("run", "guess", { item: "tea" }, { model, streams: false });
    expect(await run()).toMatchObject({ retry: { step: 1 }, reply: counts, result: { value: { euros: 3 } } });
    const { events, failure, unanswered, recording } = await run();
    const reason = expect.stringMatching(/502.*Bad gateway/);
    expect(events.filter(({ type }) => type === "retry")).toMatchObject([{ reason }, { reason }]);
    expect([failure.name, unanswered.reason, recording, requests.length]).toEqual([
      "ProviderError",
      reason,
      undefined,
      5,
    ]);
    expect(received()).not.toContain(MODEL_KEY);
  });
});

test("a local model runs, fails, and is recorded", async () => {
  const run = (model) => trial("run", "guess", { item: "tea" }, { model });
  const first = await run("local:tiny.gguf");
  expect(first).toMatchObject({ result: { value: { euros: 3 } }, reply: { tokens: [expect.any(Number), 12] } });
  expect(first.sent).toBeUndefined();
  expect((await run("local:tiny.gguf")).failure).toMatchObject({ message: "The local model failed: out of memory" });
  expect((await run("local:absent.gguf")).failure.message).toContain("There is no model file");
  expect(await replayed("guess", first)).toEqual({ euros: 3 });
});
