import { createOpenAI } from "@ai-sdk/openai";
import { generateText, Output, streamText } from "ai";

function settings(schema, options) {
  return { model: createOpenAI({ apiKey: "dummy", ...options }).chat("bench"), output: Output.object({ schema }) };
}

export function call(schema, options) {
  const usual = settings(schema, options);
  return async (topic) => (await generateText({ ...usual, prompt: `Write catalogue 0 of ${topic}.` })).output;
}

export function partials(schema, options) {
  const usual = settings(schema, options);
  return async (show) => {
    const reply = streamText({ ...usual, prompt: "Write catalogue 0 of furniture." });
    for await (const partial of reply.partialOutputStream) show(partial);
    return reply.output;
  };
}
