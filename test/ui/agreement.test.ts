// Random sends, stops, reloads, approvals and failures, through routes that share nothing but the store.
import { createRequire } from "node:module";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { call, speaking } from "../stream/support.js";
import { declaim } from "../support/compile.js";
import { Page } from "./page.js";

const { loadChat, respondToChat } = createRequire(import.meta.url)("../../dist/src/entries/ai-sdk.js");
const { defineTool, ProviderError, schemaFrom } = declaim;

const ticks = async (count: number) => {
  while (count-- > 0) await setImmediate();
};

const REPLIES = ["text", "look", "refund", "refunds", "both", "failure", "cut", "empty"] as const;
const ACTS = [
  "send",
  "send",
  "approve",
  "approve",
  "decline",
  "retry",
  "regenerate",
  "edit",
  "delete",
  "reload",
] as const;
/** What befalls a request. The server doesn't notice a connection that is "lost". */
const MISHAPS = ["none", "none", "stop", "lost", "twice"] as const;

function world(script: string[]) {
  let [serial, isScripted, mishap] = [0, true, { kind: "none", after: 0 }];
  const runs: number[] = [];
  const requests = [];
  const errors = [];
  const tools = ["look", "refund"].map((name) =>
    defineTool({
      name,
      input: schemaFrom({ type: "object", properties: { n: { type: "number" } } }),
      needsApproval: name === "refund",
      async run({ n }) {
        runs.push(n);
        await ticks(3);
        return `did ${n}`;
      },
    }),
  );
  const generate = async (request, onDelta) => {
    requests.push(request.messages);
    const words = [`w${++serial} `, "and ", "more"];
    const calling = (...names) => names.map((name, at) => call(name, `{"n":${++serial}}`, at));
    const pieces = {
      text: () => words,
      look: () => [words[0], ...calling("look")],
      refund: () => calling("refund"),
      refunds: () => calling("refund", "refund"),
      both: () => calling("look", "refund"),
      failure: () => [words[0], new ProviderError("down", { provider: "p" })],
      cut: () => [...words, { stop: "truncated" }],
      empty: () => [],
    }[(isScripted && script.shift()) || "text"]();
    return speaking([pieces]).generate(request, onDelta);
  };
  const model = speaking([], { generate });
  let last = { revision: 0, text: undefined };
  const store = {
    load: () => ticks(1).then(() => last.text),
    async save(_, revision, text) {
      await ticks(1);
      if (revision <= last.revision) return false;
      last = { revision, text };
      return true;
    },
  };
  const pending = [];
  const serve = (path, init) =>
    respondToChat(new Request(`http://127.0.0.1${path}`, init), {
      store,
      model,
      tools,
      onError: (e) => errors.push(e),
    });
  const fetch = async (path, init) => {
    const { kind, after } = mishap;
    mishap = { kind: "none", after: 0 };
    if (kind === "twice")
      pending.push(
        ticks(after % 4)
          .then(() => serve(path, init))
          .then((copy) => copy.text()),
      );
    // A lost request that is still waiting for its turn would act on a page that has since changed.
    while (kind === "lost" && last.text?.includes('"lease"')) await ticks(1);
    const response = await serve(path, { ...init, signal: kind === "lost" ? undefined : init.signal });
    if (kind !== "lost" || !response.body) return response;
    const [shown, unseen] = response.body.tee();
    new Response(unseen).text();
    const cut = new AbortController();
    ticks(after).then(() => cut.abort(new TypeError("network error")));
    return new Response(shown.pipeThrough(new TransformStream(), { signal: cut.signal }), response);
  };
  const open = async () =>
    new Page({ id: "c", messages: await loadChat(store, "c"), fetch, generateId: () => `m${++serial}` });
  return {
    ...{ runs, requests, errors, open, pending },
    text: () => `q${++serial}`,
    befall: (next) => (mishap = next),
    endScript: () => (isScripted = false),
  };
}

/** What was said, and what each call led to. A call that is shown again has its latest outcome. */
function shownIn(messages) {
  const parts = messages.flatMap(({ role, parts }) => parts.map((part) => ({ ...part, role })));
  const calls = parts.filter(({ toolCallId }) => toolCallId);
  return {
    said: parts.flatMap(({ role, text }) => (text ? `${role}: ${text}` : [])),
    calls: Object.fromEntries(calls.map(({ input, state, output }) => [input.n, output ?? state])),
  };
}

function sentIn(messages) {
  const said = messages.filter(({ role, content }) => role !== "tool" && content && !content.startsWith("(The user"));
  const outcomes = messages.flatMap(({ toolCalls = [] }) =>
    toolCalls.map(({ id, arguments: text }) => {
      const { content, isError } = messages.find(({ toolCallId }) => toolCallId === id);
      return [JSON.parse(text).n, isError ? (/declined/.test(content) ? "output-denied" : "output-error") : content];
    }),
  );
  return { said: said.map(({ role, content }) => `${role}: ${content}`), calls: Object.fromEntries(outcomes) };
}

const step = fc.record({
  act: fc.constantFrom(...ACTS),
  kind: fc.constantFrom(...MISHAPS),
  after: fc.nat(14),
  pick: fc.nat(5),
});

test("no tool runs twice, no result is lost, and the page shows what the model is sent", async () => {
  const script = fc.array(fc.constantFrom(...REPLIES), { minLength: 6, maxLength: 12 });
  const property = fc.asyncProperty(script, fc.array(step, { maxLength: 9, size: "max" }), async (replies, steps) => {
    const { runs, requests, errors, open, pending, text, befall, endScript } = world([...replies]);
    let page = await open();
    const approved = new Set<number>();
    const refunds = new Set<number>();
    for (const { act, kind, after, pick } of steps) {
      const users = page.messages.filter(({ role }) => role === "user");
      const chosen = users[pick % users.length];
      const waiting = page.messages.at(-1)?.parts.filter(({ state }) => state === "approval-requested") ?? [];
      let request: Promise<void> | undefined;
      befall({ kind, after });
      if (waiting.length > 0 && (act === "approve" || act === "decline")) {
        const { approval, input } = waiting[pick % waiting.length];
        if (act === "approve") approved.add(input.n);
        await page.addToolApprovalResponse({ id: approval.id, approved: act === "approve" });
        if (waiting.length === 1) request = page.sendMessage();
      } else if (chosen && act === "retry") request = page.sendMessage();
      else if (act === "regenerate" && page.messages.slice(-2).includes(users.at(-1))) request = page.regenerate();
      else if (chosen && act === "edit") request = page.sendMessage({ text: text(), messageId: chosen.id });
      else if (act === "reload") {
        befall({ kind: "none" });
        page = await open();
        await page.resumeStream();
      } else {
        if (chosen && act === "delete")
          page.messages = pick === 0 ? [] : page.messages.filter(({ id }) => !`${id}-`.startsWith(`${chosen.id}-`));
        request = page.sendMessage({ text: text() });
      }
      if (kind === "stop") await ticks(after).then(() => page.stop());
      await request;
      await Promise.all(pending);
    }
    befall({ kind: "none" });
    endScript();
    await page.sendMessage({ text: text() });
    expect(page.error).toBeUndefined();

    for (const { toolCalls = [] } of requests.flat())
      for (const { name, arguments: text } of toolCalls) if (name === "refund") refunds.add(JSON.parse(text).n);
    const sent = sentIn(requests.at(-1));
    const [live, loaded] = [shownIn(page.messages), shownIn((await open()).messages)];
    expect(new Set(runs).size).toBe(runs.length);
    expect(runs.filter((n) => refunds.has(n) && !approved.has(n))).toEqual([]);
    expect(runs.map((n) => sent.calls[n])).toEqual(runs.map((n) => `did ${n}`));
    expect(errors.filter(({ message }) => !/down|cut off|empty|model failed|steps/.test(message))).toEqual([]);
    expect({ ...loaded, said: loaded.said.slice(0, -1) }).toEqual(sent);
    // The model also keeps calls that the page has deleted, or never heard of.
    for (const [n, outcome] of Object.entries(live.calls)) expect(sent.calls[n] ?? "output-denied").toBe(outcome);
    expect(live.said).toEqual(loaded.said);
  });
  await fc.assert(property, { seed: 24, numRuns: 150 });
});
