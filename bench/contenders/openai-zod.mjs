import { zodResponseFormat } from "openai/helpers/zod";
import { client, request } from "./openai.mjs";

export function call(schema, options) {
  const [{ completions }, format] = [client(options).chat, zodResponseFormat(schema, "catalogue")];
  return async (topic) => (await completions.parse(request(topic, format))).choices[0].message.parsed;
}

export function partials(schema, options) {
  const [{ completions }, format] = [client(options).chat, zodResponseFormat(schema, "catalogue")];
  return async (show) => {
    const reply = completions.stream(request("furniture", format)).on("content.delta", ({ parsed }) => show(parsed));
    return (await reply.finalChatCompletion()).choices[0].message.parsed;
  };
}

export const parse = (schema) => (text) => schema.parse(JSON.parse(text));
