import { configure, inspect, stream } from "declaim";
import { compatible } from "declaim/openai";

export function call(stub, options) {
  return configure(stub, { model: compatible("bench", { apiKey: "dummy", mode: "native", ...options }) });
}

export function partials(stub, options) {
  const configured = call(stub, options);
  return async (show) => {
    const reply = stream(configured, "furniture");
    for await (const partial of reply) show(partial);
    return reply.result;
  };
}

export const parse = (stub) => inspect(stub).output.parse;
