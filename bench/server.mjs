// A Chat Completions server on loopback. Its address says how it answers: /<whole|echo|burst|paced>/<size>.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { catalogue, completion, events } from "./data.mjs";

const PACE_MS = 2;
const SSE = { "content-type": "text/event-stream" };
const JSON_TYPE = { "content-type": "application/json" };

const bursts = new Map();
const textOf = (size) => JSON.stringify(catalogue(size));

const ANSWERS = {
  whole: (response, size) => response.writeHead(200, JSON_TYPE).end(completion(textOf(size))),

  // The title repeats the prompt, and replies overtake each other.
  echo(response, size, { messages }) {
    const body = completion(JSON.stringify({ ...catalogue(size), title: messages.at(-1).content }));
    setTimeout(() => response.writeHead(200, JSON_TYPE).end(body), Math.random() * 10);
  },

  burst(response, size) {
    if (!bursts.has(size)) bursts.set(size, Buffer.from(events(textOf(size)).join("")));
    response.writeHead(200, SSE).end(bursts.get(size));
  },

  paced(response, size) {
    const left = events(textOf(size)).reverse();
    response.writeHead(200, SSE);
    const timer = setInterval(() => {
      if (left.length > 1) response.write(left.pop());
      else if (left.length > 0) response.end(left.pop());
    }, PACE_MS);
    response.on("close", () => clearInterval(timer));
  },
};

export async function startServer() {
  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    // `check --live` also asks for the model's record.
    if (request.method === "GET") return response.writeHead(404).end();
    const [, kind, size] = request.url.split("/");
    ANSWERS[kind](response, Number(size), await json(request));
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 1024 }), "listening");
  return {
    urlOf: (kind, size) => `http://127.0.0.1:${server.address().port}/${kind}/${size}`,
    close: () => server.close().closeAllConnections(),
  };
}
