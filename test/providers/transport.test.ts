import { getEventListeners } from "node:events";
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { AbortError, LimitError, ProviderError } from "../../src/core/errors.js";
import { APIS } from "./support/apis.js";
import {
  ask,
  collect,
  type Handler,
  SSE,
  sendEvents,
  sendJson,
  serve,
  sse,
  streaming,
  WEATHER,
} from "./support/wire.js";

const JSON_TYPE = { "content-type": "application/json" };

function writeForever(response: ServerResponse, text: string): void {
  const write = () => response.destroyed || response.write(text, () => setImmediate(write));
  write();
}

describe.each(APIS)("$api", ({ create, whole, start, text, end, error }) => {
  const opening = sse([...start, text("Hel")]);
  const full = [...start, text("Hel"), text("lo"), ...end];
  const halfway: Handler = (response) => response.writeHead(200, SSE).write(opening);
  const connect = async (options: object, ...handlers: Handler[]) => {
    const server = await serve(...handlers);
    return { ...server, model: create("m", { baseURL: server.baseURL, maxRetries: 0, ...options }) };
  };
  const failure = async (promise: Promise<unknown>) => {
    const thrown = await promise.catch((error) => error);
    expect(thrown).toBeInstanceOf(ProviderError);
    return thrown as ProviderError;
  };

  test("reads a response by its content type, whatever was asked for", async () => {
    const { model, requests } = await connect({}, sendEvents(full), sendJson(whole("Hello")));
    expect((await model.generate(ask())).message.content).toBe("Hello");
    expect((await collect(model)).streamed.text).toBe("Hello");
    expect(requests.map(({ body }) => body.stream)).toEqual([undefined, true]);
  });

  test("sends the model's fields under the call's, and their tools beside its own", async () => {
    const search = { type: "web_search" };
    const providerOptions = { top_p: 0.5, metadata: { team: "blue", user: "a" }, tools: [search] };
    const { model, requests } = await connect({ providerOptions }, sendJson(whole("Hello")));
    await model.generate(ask({ tools: [WEATHER], providerOptions: { metadata: { user: "b" } } }));
    const { body } = requests[0];
    expect(body).toMatchObject({ top_p: 0.5, metadata: { team: "blue", user: "b" }, tools: [{}, search] });
    expect(JSON.stringify(body.tools[0])).toContain(WEATHER.description);
  });

  test("joins characters that are split between reads, past comments, with no last blank line", async () => {
    const body = `\uFEFF: waiting\n\n${sse([...start, text("né 😀"), ...end.filter((event) => event !== "[DONE]")]).trim()}`;
    expect(
      await collect(
        create(
          "m",
          streaming(body, () => 1),
        ),
      ),
    ).toMatchObject({
      message: { content: "né 😀" },
      stop: "complete",
    });
  });

  test("keeps a U+FEFF in the text, though a read begins with it", async () => {
    const body = sse([...start, text("a\uFEFFb"), ...end]);
    const { message } = await collect(
      create(
        "m",
        streaming(body, () => 1),
      ),
    );
    expect(message.content).toBe("a\uFEFFb");
  });

  test("gives the deltas of one read with no await between them", async () => {
    const order: string[] = [];
    await create("m", streaming(sse(full))).generate(ask(), (delta) => {
      order.push(delta.text);
      queueMicrotask(() => order.push("tick"));
    });
    expect(order).toEqual(["Hel", "lo", "tick", "tick"]);
  });

  test("uses a connection again after a stream", async () => {
    const { model, connections } = await connect({}, sendEvents(full));
    for (let count = 0; count < 6; count++) await collect(model);
    expect(connections()).toBeLessThan(3);
  });

  test("waits as long as a 429 asks, and tries again after a 500 and a reset", async () => {
    const times: number[] = [];
    const timed =
      (handler: Handler): Handler =>
      (response, body) =>
        times.push(Date.now()) && handler(response, body);
    const { model } = await connect(
      { maxRetries: 1 },
      timed(sendJson(error("slow down"), 429, { "retry-after": "0.1" })),
      timed(sendEvents(full)),
      sendJson(error("oops"), 500, { "retry-after-ms": "1" }),
      sendEvents(full),
      (response) => response.socket?.resetAndDestroy(),
      sendEvents(full),
    );
    for (let count = 0; count < 3; count++) expect((await collect(model)).streamed.text).toBe("Hello");
    expect(times[1] - times[0]).toBeGreaterThan(90);
  });

  const PAGE = "<!doctype html><html><head><title>Bad gateway</title></head><body>…</body></html>";
  const page =
    (status: number): Handler =>
    (response) =>
      response.writeHead(status, { "content-type": "text/html" }).end(PAGE);

  test.each<[string, Handler, number | undefined, string]>([
    ["a 500", sendJson(error("oops"), 500), 500, "oops"],
    ["an error in an array", sendJson([{ error: { message: "Unknown name" } }], 400), 400, "Unknown name"],
    ["an error with only details", sendJson({ detail: [{ msg: "Extra inputs" }] }, 422), 422, "Extra inputs"],
    ["an error from upstream", sendJson({ error: { message: "No", metadata: { raw: "Why" } } }, 400), 400, "No: Why"],
    ["an HTML error page", page(502), 502, 'HTML page titled "Bad gateway"'],
    ["an HTML page with status 200", page(200), 200, 'HTML page titled "Bad gateway"'],
    ["an empty body", sendJson(""), 200, "(no body)"],
    ["another API's JSON", sendJson({ models: [] }), 200, '{"models":[]}'],
    ["an error in a 200 body", sendJson({ error: { message: "no credit" } }), 200, "no credit"],
    ["an error in a 200 stream", sendEvents([...start, text("Hel"), error("overloaded")]), 200, "overloaded"],
    ["an event that is no JSON", sendEvents([...start, "{broken", ...end]), 200, "{broken"],
    ["a reset", (response) => response.socket?.resetAndDestroy(), undefined, "ECONNRESET"],
    [
      "a reset in a stream",
      (response) => response.writeHead(200, SSE).write(opening, () => response.destroy()),
      200,
      "terminated",
    ],
    ["an endless error", (response) => writeForever(response.writeHead(400), "no ".repeat(9999)), 400, "no no"],
  ])("%s is a ProviderError", async (_, handler, status, said) => {
    const { model } = await connect({}, handler);
    const thrown = await failure(collect(model));
    expect(thrown).toMatchObject({ status, provider: model.provider, message: expect.stringContaining(said) });
    expect(thrown.message.length).toBeLessThan(2100);
  });

  test.each<[string, Handler]>([
    ["before the headers", () => {}],
    ["in a stream", halfway],
    ["in a JSON body", (response) => response.writeHead(200, JSON_TYPE).write("{")],
    ["in an error's body", (response) => response.writeHead(400, JSON_TYPE).write("{")],
    ["behind comments", (response) => writeForever(response.writeHead(200, SSE), ": waiting\n\n")],
    [
      "behind pings",
      (response) => writeForever(response.writeHead(200, SSE), 'event: ping\ndata: {"type":"ping"}\n\n'),
    ],
    [
      "behind keepalives",
      (response) => writeForever(response.writeHead(200, SSE), sse([{ type: "keepalive" }, "keep-alive"])),
    ],
    [
      "behind padding",
      async (response) => {
        response.writeHead(200, JSON_TYPE);
        while (!response.destroyed) await sleep(10).then(() => response.write("\n"));
      },
    ],
  ])("a stall %s ends by the timeout", async (_, handler) => {
    const { model, requests } = await connect({ timeout: 60 }, handler);
    expect((await failure(collect(model))).message).toContain("timed out");
    await requests[0]?.closed;
  });

  test("a stream may last longer than the timeout while events come", async () => {
    const { model } = await connect({ timeout: 400 }, async (response) => {
      response.writeHead(200, SSE).write(opening);
      for (let count = 0; count < 10; count++) await sleep(50).then(() => response.write(sse([text(".")])));
      response.end(sse(end));
    });
    expect((await collect(model)).stop).toBe("complete");
  });

  test("so may a plain body, while it trickles", async () => {
    const { model } = await connect({ timeout: 400 }, async (response) => {
      response.writeHead(200, JSON_TYPE);
      const body = JSON.stringify(whole("Hello"));
      for (let count = 0; count < 10; count++) await sleep(50).then(() => response.write(body[count]));
      response.end(body.slice(10));
    });
    expect((await model.generate(ask())).message.content).toBe("Hello");
  });

  test.each([Number.POSITIVE_INFINITY, 2 ** 31, 60_000.5])("a timeout of %d does not end a call", async (timeout) => {
    const { model } = await connect({ timeout }, async (response) => {
      await sleep(10).then(() => response.writeHead(200, SSE).write(opening));
      await sleep(10).then(() => response.end(sse(end)));
    });
    expect((await collect(model)).stop).toBe("complete");
  });

  test("an overload inside a 200 is sent again, unless something was given out", async () => {
    const overloaded = error("Overloaded");
    const { model, requests } = await connect(
      { maxRetries: 1 },
      sendEvents([...start, overloaded]),
      sendEvents(full),
      sendEvents([...start, text("Hel"), overloaded]),
    );
    expect((await collect(model)).streamed.text).toBe("Hello");
    expect((await failure(collect(model))).retryable).toBe(true);
    expect(requests).toHaveLength(3);
  });

  const SOON = { "retry-after-ms": "1" };
  test.each<[string, Handler, boolean, number]>([
    ["a rate limit", sendJson(error("slow down"), 429, SOON), true, 2],
    ["a spent quota", sendJson({ error: { message: "Pay up", type: "insufficient_quota" } }, 429, SOON), false, 1],
    ["a spend limit", sendJson({ error: { message: "You have reached your spend limit." } }, 429, SOON), false, 1],
    ["a 500 that says not to", sendJson(error("oops"), 500, { "x-should-retry": "false" }), false, 1],
    ["a wait of a day", sendJson(error("slow down"), 429, { "retry-after": "86400" }), true, 1],
    ["a 400", sendJson({ error: { message: "No" } }, 400), false, 1],
    ["a bad request inside a 200", sendJson({ error: { message: "No", type: "invalid_request_error" } }), false, 1],
    [
      "a reset in a stream",
      (response) => response.writeHead(200, SSE).write(": hm\n\n", () => response.destroy()),
      true,
      1,
    ],
  ])("%s: whether it is retryable, and how often it is sent", async (_, handler, retryable, times) => {
    const { model, requests } = await connect({ maxRetries: 1 }, handler);
    expect([(await failure(collect(model))).retryable, requests.length]).toEqual([retryable, times]);
  });

  test("an abort between retries leaves no timer to keep the process alive", async () => {
    const { model } = await connect({ maxRetries: 1 }, sendJson(error("slow down"), 429, { "retry-after": "15" }));
    const [started, cleared] = [vi.spyOn(globalThis, "setTimeout"), vi.spyOn(globalThis, "clearTimeout")];
    onTestFinished(() => void vi.restoreAllMocks());
    const controller = new AbortController();
    const settled = model.generate(ask({ signal: controller.signal })).catch((error) => error);
    const timer = () => started.mock.results[started.mock.calls.findIndex(([, delay]) => delay === 15_000)]?.value;
    await vi.waitUntil(timer, { timeout: 10_000, interval: 10 });
    controller.abort();
    expect(await settled).toBeInstanceOf(AbortError);
    expect(cleared).toHaveBeenCalledWith(timer());
  });

  test("a finished stream that stays open is closed", async () => {
    const { model, requests } = await connect({}, (response) => response.writeHead(200, SSE).write(sse(full)));
    expect((await collect(model)).stop).toBe("complete");
    await requests[0].closed;
  });

  test.each(["", 'data: {"cut'])("a stream that closes with no reason is truncated (%j)", async (tail) => {
    const reply = await collect(create("m", streaming(opening + tail)));
    expect(reply).toMatchObject({ stop: "truncated", message: { content: "Hel" } });
  });

  test.each<[string, Handler]>([
    ["before the headers", () => {}],
    ["in a stream", halfway],
    ["between retries", sendJson(error("slow down"), 429, { "retry-after": "5" })],
  ])("an abort %s rejects at once, and closes the socket", async (_, handler) => {
    const { model, requests } = await connect({ maxRetries: 2 }, handler);
    const controller = new AbortController();
    const settled = collect(model, ask({ signal: controller.signal })).catch((error) => error);
    await vi.waitUntil(() => requests.length > 0, { timeout: 10_000, interval: 20 });
    controller.abort("enough");
    const thrown = await Promise.race([settled, sleep(0)]);
    expect(thrown).toBeInstanceOf(AbortError);
    expect(thrown.cause).toBe("enough");
    await requests[0].closed;
  });

  test("no delta follows an abort, and an aborted signal sends nothing", async () => {
    const { model, requests } = await connect({}, sendEvents(full));
    const controller = new AbortController();
    const onDelta = vi.fn(() => controller.abort());
    const request = ask({ signal: controller.signal });
    await expect(model.generate(request, onDelta)).rejects.toThrow(AbortError);
    await expect(model.generate(request, onDelta)).rejects.toThrow(AbortError);
    expect([onDelta.mock.calls.length, requests.length]).toEqual([1, 1]);
  });

  test("leaves no listener on a signal", async () => {
    const { signal } = new AbortController();
    await collect(create("m", streaming(sse(full))), ask({ signal }));
    expect(getEventListeners(signal, "abort")).toEqual([]);
  });

  test("what onDelta throws is thrown on, and closes the socket", async () => {
    const { model, requests } = await connect({}, halfway);
    const thrown = new RangeError("mine");
    const onDelta = () => {
      throw thrown;
    };
    await expect(model.generate(ask(), onDelta)).rejects.toBe(thrown);
    await requests[0].closed;
  });

  test("a reply may be as long as maxLength, and no longer", async () => {
    const { model } = await connect({}, sendJson(whole("Hello")));
    expect((await model.generate(ask({ maxLength: 5 }))).stop).toBe("complete");
    await expect(model.generate(ask({ maxLength: 4 }))).rejects.toThrow(LimitError);
  });

  test.each([
    ["text", SSE, sse([text("more")])],
    ["line", SSE, "x".repeat(1e6)],
    ["run of empty events", SSE, sse([{ padding: "x".repeat(1e6) }])],
    ["body", JSON_TYPE, " ".repeat(1e6)],
  ])("an endless %s is a LimitError", async (_, headers, piece) => {
    const { model, requests } = await connect({}, (response) => writeForever(response.writeHead(200, headers), piece));
    await expect(collect(model, ask({ maxLength: 100 }))).rejects.toThrow(LimitError);
    await requests[0].closed;
  });
});
