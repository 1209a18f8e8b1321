// The local engine beside llama.cpp's server, on a real model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { local as localModel } from "declaim/local";
import { llamacpp } from "declaim/openai";
import { buildServer, startServer } from "../../examples/dataframe/scripts/model/server.mjs";
import { obtainModel } from "../../examples/dataframe/scripts/model/sources.mjs";
import { installLlamaCpp } from "../../examples/dataframe/scripts/prepare.mjs";
import { atLeast, atMost, round, table } from "../report.mjs";

const TOPICS = ["rivers", "bread", "chess", "glaciers", "bees", "bridges", "violins", "deserts"];
const SERVER = "llama-server";

async function timed(model, messages, maxTokens) {
  const start = performance.now();
  const { usage } = await model.generate({ messages, tools: [], maxLength: 10_000, maxTokens, temperature: 0 });
  return { seconds: (performance.now() - start) / 1000, tokens: usage.outputTokens };
}

/** Replies have 43 to 57 tokens, so they end apart. The number keeps a round from reusing the prompts of the last. */
const essay = (model, number, index = 4) =>
  timed(model, [{ role: "user", content: `${number}. Write a long essay on ${TOPICS[index]}.` }], 43 + 2 * index);

/** Tokens written in a second. */
async function rate(model, number, isAtOnce) {
  const start = performance.now();
  const calls = [];
  for (const index of TOPICS.keys()) {
    const call = essay(model, number, index);
    calls.push(isAtOnce ? call : await call);
  }
  const tokens = (await Promise.all(calls)).reduce((sum, call) => sum + call.tokens, 0);
  return (1000 * tokens) / (performance.now() - start);
}

/** Seconds for a call, where these stubs take turns and each has been called once. */
async function secondsInTurn(model, stubs) {
  const call = (stub, topic) => {
    const content = `You are ${stub}. ${`As ${stub}, you answer at length, in plain words, and never guess. `.repeat(18)}`;
    const user = { role: "user", content: `Describe ${topic}.` };
    return timed(model, [{ role: "system", content }, user], 4);
  };
  for (const stub of stubs) await call(stub, "the sea");
  let seconds = 0;
  for (const [index, topic] of TOPICS.entries()) seconds += (await call(stubs[index % stubs.length], topic)).seconds;
  return seconds / TOPICS.length;
}

async function whileBusy(work) {
  const other = spawn(process.execPath, [
    "-e",
    "console.log(); for (const end = Date.now() + 120e3; Date.now() < end; );",
  ]);
  try {
    await once(other.stdout, "data");
    return await work();
  } finally {
    other.kill();
  }
}

async function measure(model) {
  await timed(model, [{ role: "user", content: "Hello" }], 2);
  const idle = (await essay(model, 1)).seconds;
  const busy = (await whileBusy(() => essay(model, 2))).seconds;
  const inTurn = await rate(model, 3, false);
  const firstAtOnce = await rate(model, 4, true);
  const atOnce = ((await rate(model, 5, true)) + (await rate(model, 6, true))) / 2;
  const oneStub = await secondsInTurn(model, ["a teacher"]);
  const twoStubs = await secondsInTurn(model, ["a sailor", "an editor"]);
  return { inTurn, firstAtOnce, atOnce, oneStub, twoStubs, idle, busy };
}

async function measureServer(gguf) {
  const flags = ["--ctx-size", "8192", "--parallel", "8", "--threads", String(availableParallelism())];
  // `startServer` has threads sleep between operations. This restores OpenMP's default, which is faster on idle cores.
  process.env.GOMP_SPINCOUNT = "300000";
  const { baseURL, stop } = await startServer(buildServer(), gguf, flags);
  return measure(llamacpp("model", { baseURL, apiKey: "none" })).finally(stop);
}

const LINES = {
  inTurn: "Eight calls in turn, tokens a second",
  firstAtOnce: "Eight at once, the first time",
  atOnce: "Eight at once, after that",
  oneStub: "One stub, seconds a call",
  twoStubs: "Two stubs that alternate",
  idle: "One call on an idle machine, seconds",
  busy: "One call while a core is busy",
};

export async function local({ peers }) {
  const gguf = process.env.LIVE_GGUF ? resolve(process.env.LIVE_GGUF) : await obtainModel();
  if (!gguf) throw new Error("No model could be downloaded. Set LIVE_GGUF to the path of a GGUF chat model.");
  installLlamaCpp();
  const model = localModel(gguf, { gpu: false });
  const own = await measure(model).finally(model.unload);
  const server = peers([SERVER]).length > 0 ? await measureServer(gguf) : undefined;
  const rows = Object.entries(LINES).map(([key, line]) => [line, round(own[key]), server ? round(server[key]) : ""]);
  return {
    text: table([["Work", "`local`", `\`${SERVER}\``], ...rows]),
    targets: [
      atLeast("Eight local calls at once: rate over that in turn", own.atOnce / own.inTurn, 2),
      ...(server
        ? [atLeast(`Eight local calls at once: rate over \`${SERVER}\`'s`, own.atOnce / server.atOnce, 1)]
        : []),
      atMost("Two local stubs that alternate: time over one stub's", own.twoStubs / own.oneStub, 1.2),
      atMost("One local call while a core is busy: time over that when idle", own.busy / own.idle, 2.5),
    ],
  };
}
