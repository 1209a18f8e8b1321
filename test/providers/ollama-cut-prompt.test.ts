// Ollama's Chat Completions endpoint, reached through compatible().
import { expect, test } from "vitest";
import { compatible } from "../../src/entries/openai.js";
import { ask, chunk, completion, sendEvents, sendJson, serve } from "./support/wire.js";

test.each([
  ["fp_ollama", 512, "ContextLengthError"],
  ["fp_ollama", 610, "1000"],
  ["fp_other", 512, "1000"],
])("a reply from %s that read %i tokens of 600 words gives %s", async (system_fingerprint, prompt_tokens, outcome) => {
  const counts = { system_fingerprint, usage: { prompt_tokens } };
  const { baseURL } = await serve(
    sendJson({ ...completion({ content: "1000" }), ...counts }),
    sendEvents([chunk({ content: "1000" }, "stop"), { choices: [], ...counts }]),
  );
  const request = ask({ messages: [{ role: "user", content: "word ".repeat(600) }] });
  for (const onDelta of [undefined, () => {}]) {
    const reply = compatible("m", { baseURL }).generate(request, onDelta);
    expect(
      await reply.then(
        ({ message }) => message.content,
        ({ name }) => name,
      ),
    ).toBe(outcome);
  }
});
