import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { anthropic } from "../../src/entries/anthropic.js";
import { compatible, gemini, mistral, openrouter, xai } from "../../src/entries/openai.js";
import { collect, streaming } from "./support/wire.js";

const FOLDER = "../shared/recordings";
// Ollama's streams are of its Chat Completions endpoint.
const MODELS = { anthropic, gemini, mistral, ollama: compatible, openai: compatible, openrouter, xai };

/** Sizes from 1 to `largest`, the same in every run. */
function scattered(largest: number): () => number {
  let state = largest;
  return () => {
    state = (state * 48271) % 2147483647;
    return 1 + (state % largest);
  };
}

describe.skipIf(!existsSync(FOLDER))("recorded streams give their text and calls, however they are cut", () => {
  test.each(Object.entries(MODELS))("%s", async (provider, create) => {
    const lines = readFileSync(`${FOLDER}/${provider}.jsonl`, "utf8").trim().split("\n");
    expect(lines.length).toBeGreaterThan(2);
    for (const { id, body, expected } of lines.map((line) => JSON.parse(line))) {
      const options = [undefined, () => 1, scattered(20), scattered(150), scattered(2000)].map((size) =>
        streaming(body, size),
      );
      for (const option of [...options, streaming(body.replace(/\r?\n/g, "\r\n"), scattered(50))]) {
        const { message, streamed, stop } = await collect(create("recorded", option));
        const calls = (message.toolCalls ?? []).map(({ name, arguments: text }) => ({ name, arguments: text }));
        const toolCalls = calls.map(({ name, arguments: text }) => ({ name, args: JSON.parse(text) }));
        expect({ text: message.content, toolCalls }, id).toEqual(expected);
        expect(streamed, id).toEqual({ text: message.content, calls });
        expect(stop, id).toBe(/"finish_reason": ?"length"/.test(body) ? "truncated" : "complete");
      }
    }
  });
});
