// Each peer as its docs would have a user write it, with the same instruction, slots and examples.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createOpenAI } from "@ai-sdk/openai";
import { ai, ax, axDeserializeOptimizedProgram, axSerializeOptimizedProgram, f, optimize } from "@ax-llm/ax";
import { generateText, Output } from "ai";
import * as z from "zod";
import { generatedBaml, versionOf } from "../prepare.mjs";
import { bamlSource } from "../sources.mjs";
import { TEACHER } from "./proxy.mjs";
import { f1, tally } from "./score.mjs";

const asTurns = (examples, keyOrder) =>
  examples.flatMap(({ text, expected }) => [
    { role: "user", content: text },
    { role: "assistant", content: JSON.stringify(expected, keyOrder) },
  ]);

/** `examplesFor` gives the examples for a text. */
export function aiSdk({ slots, instruction }, { baseURL }, examplesFor) {
  const schema = z.object(Object.fromEntries(slots.map((slot) => [slot, z.string().optional()])));
  const usual = {
    model: createOpenAI({ baseURL, apiKey: "dummy" }).chat("bench"),
    system: instruction,
    output: Output.object({ schema }),
  };
  return async (text) => {
    // The server's grammar keeps to the declared order, so examples in another would mislead the model.
    const turns = asTurns(examplesFor(text), slots);
    return (await generateText({ ...usual, messages: [...turns, { role: "user", content: text }] })).output;
  };
}

export async function baml({ name, slots, instruction }, { baseURL }, examples) {
  const source = `${bamlSource(0, versionOf("@boundaryml/baml"))}
class Slots {
${slots.map((slot, at) => `  slot${at} string? @alias(${JSON.stringify(slot)})`).join("\n")}
}
class Turn {
  role string
  content string
}
function Extract(turns: Turn[], text: string) -> Slots {
  client Loopback
  prompt #"
    {{ _.role("system") }}
    ${instruction}
    {{ ctx.output_format }}
    {% for turn in turns %}
    {{ _.role(turn.role) }}
    {{ turn.content }}
    {% endfor %}
    {{ _.role("user") }}
    {{ text }}
  "#
}`;
  const { subject0: b } = await import(pathToFileURL(generatedBaml(`accuracy/${name}/baml`, source)));
  return async (text) => {
    const answer = await b.Extract(asTurns(examples), text, { env: { BENCH_URL: baseURL } });
    return Object.fromEntries(slots.map((slot, at) => [slot, answer[`slot${at}`]]));
  };
}

/** Its optimiser samples at random, so its result is kept in a file for a later run. */
export async function tunedAx({ name, slots, instruction, train }, { baseURL, budget, folder, checkServer }) {
  // Ax refuses some plain names of fields, such as "text".
  const signature = slots.reduce(
    (builder, slot) => builder.output(slot, f.string().optional()),
    f().description(instruction).input("requestText", f.string()),
  );
  const program = ax(signature.build());
  const [model, teacher] = ["bench", TEACHER].map((model) =>
    ai({ name: "llama-cpp", apiURL: baseURL, apiKey: "dummy", config: { model, stream: false } }),
  );
  const file = join(folder, `ax-${name}-${budget}.json`);
  if (!existsSync(file)) {
    const examples = train.map(({ text, expected }) => ({ requestText: text, ...expected }));
    const metric = ({ prediction, example: { requestText, ...expected } }) =>
      f1([tally({ text: requestText, expected }, prediction)]);
    const validationExamples = examples.splice(0, budget / 5);
    const options = { studentAI: model, teacherAI: teacher, validationExamples, maxMetricCalls: budget };
    const { optimizedProgram } = await optimize(program, examples, metric, options);
    // It goes on when its teacher fails.
    checkServer();
    writeFileSync(file, JSON.stringify(axSerializeOptimizedProgram(optimizedProgram)));
  }
  program.applyOptimization(axDeserializeOptimizedProgram(JSON.parse(readFileSync(file, "utf8"))));
  return (requestText) => program.forward(model, { requestText });
}
