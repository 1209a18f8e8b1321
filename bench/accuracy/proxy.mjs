// Stands between every library and the model. It makes sampling the same for all, counts prompt tokens, and keeps replies.
import { once } from "node:events";
import { createServer, request as post } from "node:http";
import { json } from "node:stream/consumers";
import { keptIn } from "./kept.mjs";

/** The model's name for an optimiser that writes instructions, which are longer than answers. */
export const TEACHER = "teacher";

const samplingFor = ({ model }) => ({
  temperature: 0,
  max_tokens: model === TEACHER ? 400 : 160,
  max_completion_tokens: undefined,
});

/** `startModel` gives the server's address. It is called at the first request that the file lacks. */
export async function startProxy(file, startModel) {
  const kept = keptIn(file);
  const proxy = { promptTokens: 0, requests: 0, failure: undefined };
  let model;

  const answer = (body) =>
    kept(body, async () => {
      model ??= startModel();
      // Not fetch, which gives up on a reply after five minutes.
      const [response] = await once(post(`${await model}/chat/completions`, { method: "POST" }).end(body), "response");
      const reply = await json(response);
      if (response.statusCode === 400) throw new Error(`The server refused a request: ${reply.error.message}`);
      return { status: response.statusCode, reply };
    });

  const server = createServer(async (request, response) => {
    try {
      const body = await json(request);
      const { status, reply } = await answer(JSON.stringify({ ...body, ...samplingFor(body) }));
      proxy.requests++;
      proxy.promptTokens += reply.usage?.prompt_tokens ?? 0;
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
    } catch (error) {
      // A library would take this for a wrong answer, so the run looks here.
      proxy.failure = error;
      response.writeHead(400).end();
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return Object.assign(proxy, { baseURL: `http://127.0.0.1:${server.address().port}/v1` });
}
