// Node's own limits of 5 minutes must not cut `timeout` short.
import { OpenAI } from "openai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { compatible } from "../../src/entries/openai.js";
import { APIS } from "./support/apis.js";
import { ask, completion, sendJson, serve } from "./support/wire.js";

const GLOBAL = Symbol.for(`undici.globalDispatcher.${Number.parseInt(process.versions.undici, 10) >= 8 ? 2 : 1}`);
const UNTIMED = { headersTimeout: 0, bodyTimeout: 0 };

/** A dispatcher that notes its requests, as a proxy would take them. */
function proxy() {
  new Headers();
  const real = globalThis[GLOBAL];
  return { dispatch: vi.fn((options, handler) => real.dispatch(options, handler)) };
}

function globalProxy() {
  const made = proxy();
  const real = globalThis[GLOBAL];
  globalThis[GLOBAL] = made;
  onTestFinished(() => void Reflect.set(globalThis, GLOBAL, real));
  return made;
}

describe.each(APIS)("$api", ({ create, whole }) => {
  const send = async (options) => {
    const { baseURL } = await serve(sendJson(whole("Hello")));
    expect((await create("m", { baseURL, ...options }).generate(ask())).message.content).toBe("Hello");
  };

  test("goes through the global dispatcher, with no time limits", async () => {
    const { dispatch } = globalProxy();
    await send({});
    await send({ fetch: (url, init) => fetch(url, init) });
    expect(dispatch.mock.calls.map(([options]) => options)).toMatchObject([UNTIMED, UNTIMED]);
  });

  test("leaves a user's own dispatcher in place", async () => {
    const dispatcher = proxy();
    await send({ fetchOptions: { dispatcher } });
    await send({ fetch: (url, init) => fetch(url, { dispatcher, ...init }) });
    await send({ fetch: (url, init) => fetch(url, { ...init, dispatcher }) });
    expect(dispatcher.dispatch.mock.calls.map(([options]) => options.headersTimeout)).toEqual(Array(3).fill(undefined));
  });
});

test("a user's own client has no time limits either, and keeps its own dispatcher", async () => {
  const [dispatcher, { dispatch }] = [proxy(), globalProxy()];
  const { baseURL } = await serve(sendJson(completion({ content: "Hello" })));
  for (const fetchOptions of [undefined, { dispatcher }])
    await compatible("m", { client: new OpenAI({ baseURL, apiKey: "dummy", fetchOptions }) }).generate(ask());
  expect(dispatch.mock.calls.map(([options]) => options)).toMatchObject([UNTIMED]);
  expect(dispatcher.dispatch).toHaveBeenCalledOnce();
});

test("a sandbox that hides the global dispatcher gets none", async () => {
  globalProxy();
  globalThis[GLOBAL] = undefined;
  const fetch = vi.fn(async () => Response.json(completion({ content: "Hello" })));
  await compatible("m", { baseURL: "http://127.0.0.1:9", fetch }).generate(ask());
  expect(fetch.mock.calls[0][1].dispatcher).toBeUndefined();
});

test("a client with a workload identity keeps its own transport", async () => {
  const create = vi.fn(() => ({ asResponse: async () => Response.json(completion({ content: "Hello" })) }));
  const client = { timeout: 1000, _options: { workloadIdentity: {} }, chat: { completions: { create } } };
  await compatible("m", { client }).generate(ask());
  expect(create.mock.calls[0][1].fetchOptions).toBeUndefined();
});
