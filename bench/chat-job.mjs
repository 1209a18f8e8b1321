// Times one more turn of a stored chat through `respondToChat`. Every fourth turn before it, and that one, run a tool.
import { equal, match } from "node:assert/strict";
import { Chat, defineTool, neutralDialect, schemaFrom } from "declaim";
import { respondToChat } from "declaim/ai-sdk";
import { catalogue } from "./data.mjs";

const turns = Number(process.argv[2]);
const QUESTION = "Which of your lamps would suit a small room? ".repeat(3);
const ANSWER = "The oak lamp with the linen shade is sturdy, light, and in stock. ".repeat(10);
const callOf = (turn) => ({
  role: "assistant",
  content: "",
  toolCalls: [{ id: `call_${turn}`, name: "search", arguments: "{}" }],
});
const shown = (id, role, text) => ({ id, role, parts: [{ type: "text", text }] });

/** What the store holds after these turns, and what the page posts next. */
function history() {
  const [messages, indices, page] = [[], [], []];
  for (let turn = 0; turn < turns; turn++) {
    indices.push([`u${turn}`, messages.length]);
    messages.push({ role: "user", content: QUESTION });
    const result = {
      role: "tool",
      toolCallId: `call_${turn}`,
      name: "search",
      content: JSON.stringify(catalogue(400)),
    };
    if (turn % 4 === 0) messages.push(callOf(turn), result);
    messages.push({ role: "assistant", content: ANSWER });
    page.push(shown(`u${turn}`, "user", QUESTION), shown(`a${turn}`, "assistant", ANSWER));
  }
  const head = { format: "declaim-ui-chat", version: 1, revision: turns * 2 };
  return {
    stored: JSON.stringify({ ...head, chat: new Chat({ messages }), turns: indices, approvals: [] }),
    body: JSON.stringify({ id: "chat", messages: [...page, shown("next", "user", QUESTION)] }),
  };
}

const { stored, body } = history();
const post = () =>
  new Request("http://127.0.0.1/", { method: "POST", headers: { "content-type": "application/json" }, body });
const tools = [defineTool({ name: "search", input: schemaFrom({ type: "object" }), run: () => catalogue(400) })];

async function turn(onAnswer) {
  const generate = async ({ messages }) => {
    const hasResult = messages.at(-1).role === "tool";
    if (hasResult) onAnswer?.();
    const message = hasResult ? { role: "assistant", content: ANSWER } : callOf(turns);
    return { message, stop: "complete", usage: { inputTokens: 0, outputTokens: 0 } };
  };
  const model = { provider: "bench", name: "bench", mode: "native", dialect: neutralDialect, generate };
  let saves = 0;
  const store = { load: () => stored, save: () => ++saves > 0 };
  const response = await respondToChat(post(), { store, model, tools });
  match(await response.text(), /"finishReason":"stop"/);
  equal(saves, 4);
}

/** What any such route must do: read the request and the chat, and save the chat at the start, around the tool, and at the end. */
async function jsonAlone() {
  await post().json();
  const chat = JSON.parse(stored);
  return Array.from({ length: 4 }, () => JSON.stringify(chat));
}

function cpu() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Milliseconds of CPU for each run, after as many to warm up. */
async function time(work) {
  const runs = Math.ceil(40_000 / turns);
  for (let run = 0; run < runs; run++) await work();
  const start = cpu();
  for (let run = 0; run < runs; run++) await work();
  return (cpu() - start) / runs;
}

function liveBytes() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

const [figure, json] = [await time(turn), await time(jsonAlone)];
const before = liveBytes();
let during;
await turn(() => {
  during = liveBytes();
});
console.log(JSON.stringify({ figure, json, size: stored.length, memory: (during - before) / stored.length }));
