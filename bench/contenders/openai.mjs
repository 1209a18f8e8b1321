// The baselines: the SDK alone, with no validation and no partial values.
import OpenAI from "openai";

export const client = (options) => new OpenAI({ apiKey: "dummy", ...options });

export function request(topic, response_format) {
  return { model: "bench", messages: [{ role: "user", content: `Write catalogue 0 of ${topic}.` }], response_format };
}

const formatOf = (schema) => ({ type: "json_schema", json_schema: { name: "catalogue", strict: true, schema } });

export function call(schema, options) {
  const { completions } = client(options).chat;
  return async (topic) =>
    JSON.parse((await completions.create(request(topic, formatOf(schema)))).choices[0].message.content);
}

export function partials(schema, options) {
  const { completions } = client(options).chat;
  return async () => {
    let text = "";
    for await (const chunk of await completions.create({ ...request("furniture", formatOf(schema)), stream: true })) {
      text += chunk.choices[0]?.delta.content ?? "";
    }
    return JSON.parse(text);
  };
}

export const parse = () => (text) => JSON.parse(text);
