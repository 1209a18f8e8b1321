// A loopback server for OpenAI's and Anthropic's batch APIs. It refuses what they refuse, and answers out of order.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { outputMessage } from "../providers/support/wire.js";

/** What happens to a request: an answer's text, a tool call, an HTTP status, or no result in time. */
export type Fate = string | { tool: string; input: object } | number | { expired: true };

export async function batchServer(fateOf: (prompt: string, turns: number) => Fate) {
  const files = new Map<string, string>();
  const batches = [];
  const faults = { isHeld: false, losesAnswers: 0, refusesWith: 0, notFound: 0, oddPolls: [], queueLimit: Infinity };
  const server = { url: "", batches, direct: [], downloads: 0, reason: "Refused.", ...faults, onSubmit: () => {} };

  function create(requests, limit, more = {}) {
    const ids = requests.map(({ custom_id }) => custom_id);
    if (ids.length === 0 || ids.length > limit) throw new Error("wrong number of requests");
    if (new Set(ids).size < ids.length || ids.some((id) => !/^[\w-]{1,64}$/.test(id))) throw new Error("bad custom_id");
    const bodies = requests.map(({ body, params }) => body ?? params);
    if (bodies.some(({ stream, model }) => stream || model !== bodies[0].model))
      throw new Error("stream, or two models");
    const results = bodies.map(({ input, messages = input }, index) => {
      const { content } = messages.find(({ role }) => role === "user");
      return { id: ids[index], fate: fateOf(content[0].text ?? content, messages.length) };
    });
    const batch = {
      id: `batch_${batches.length}`,
      at: Date.now(),
      results: results.reverse(),
      isCancelled: false,
      ...more,
    };
    const queued = batches.filter(({ isRefused, isOver }) => !isRefused && !isOver).flatMap(({ results }) => results);
    batch.isRefused = queued.length + results.length > server.queueLimit;
    batches.push(batch);
    server.onSubmit();
    return batch;
  }

  const jsonLines = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

  function asOpenAI({ id, at, results, metadata, isCancelled, isRefused }) {
    const message = "Enqueued token limit reached for gpt-6-luna. Limit: 90,000 enqueued tokens.";
    if (isRefused) return { id, status: "failed", errors: { data: [{ code: "token_limit_exceeded", message }] } };
    const lines = results.map(({ id: custom_id, fate }) => {
      if (fate.expired) return { custom_id, response: null, error: { code: "batch_expired", message: "Too late." } };
      const call = { type: "function_call", call_id: "c", name: fate.tool, arguments: JSON.stringify(fate.input) };
      const answer = {
        status: "completed",
        output: [fate.tool ? call : outputMessage(fate)],
        usage: { input_tokens: 3, output_tokens: 2 },
      };
      const isError = typeof fate === "number";
      const body = isError ? { error: { message: server.reason } } : answer;
      return { custom_id, response: { status_code: isError ? fate : 200, body }, error: null };
    });
    const fileOf = (name, isGood) => {
      const some = lines.filter(({ response }) => (response?.status_code === 200) === isGood);
      files.set(`${id}_${name}`, jsonLines(some));
      return some.length > 0 && !server.isHeld ? `${id}_${name}` : null;
    };
    const status = isCancelled ? "cancelled" : server.isHeld ? "in_progress" : "completed";
    return {
      id,
      status,
      metadata,
      created_at: Math.floor(at / 1000),
      output_file_id: fileOf("out", true),
      error_file_id: fileOf("errors", false),
    };
  }

  const asAnthropic = ({ id, at, results }) => ({
    id,
    created_at: new Date(at).toISOString(),
    processing_status: server.isHeld ? "in_progress" : "ended",
    request_counts: { processing: results.length, succeeded: 0, errored: 0, canceled: 0, expired: 0 },
    results_url: `${server.url}/v1/messages/batches/${id}/results`,
  });

  function anthropicResult(fate) {
    if (fate.expired) return { type: "expired" };
    const type = fate === 400 ? "invalid_request_error" : "api_error";
    if (typeof fate === "number")
      return { type: "errored", error: { type: "error", error: { type, message: server.reason } } };
    const block = fate.tool
      ? { type: "tool_use", id: "c", name: fate.tool, input: fate.input }
      : { type: "text", text: fate };
    const usage = { input_tokens: 3, output_tokens: 2 };
    return {
      type: "succeeded",
      message: { content: [block], stop_reason: fate.tool ? "tool_use" : "end_turn", usage },
    };
  }

  async function route({ method, url, headers }, bytes) {
    if (/^\/v1\/(responses|messages)$/.test(url)) {
      const { input, messages = input } = JSON.parse(bytes);
      const prompt = messages[0].content[0].text ?? messages[0].content;
      const text = fateOf(prompt, server.direct.push(prompt));
      return input ? { status: "completed", output: [outputMessage(text)] } : anthropicResult(text).message;
    }
    const [, api, id, action] = /^\/v1\/(files|batches|messages\/batches)(?:\/(\w+))?(?:\/(\w+))?/.exec(url);
    if (id && server.notFound-- > 0) throw Object.assign(new Error("No such thing."), { status: 404 });
    if (id && server.oddPolls.length > 0) return server.oddPolls.shift();
    if (action === "content" || action === "results") server.downloads++;
    if (api === "files" && id) return files.get(id);
    if (api === "files") {
      const form = await new Response(bytes, { headers }).formData();
      if (form.get("purpose") !== "batch" || bytes.length > 200e6) throw new Error("bad file");
      const name = `file_${files.size}`;
      files.set(name, await form.get("file").text());
      return { id: name };
    }
    const shown = api === "batches" ? asOpenAI : asAnthropic;
    const batch = batches.find((one) => one.id === id);
    if (action === "results")
      return jsonLines(batch.results.map(({ id, fate }) => ({ custom_id: id, result: anthropicResult(fate) })));
    if (action === "cancel") batch.isCancelled = true;
    if (batch && !server.isHeld) batch.isOver = true;
    if (batch) return shown(batch);
    if (method === "GET") return { data: batches.toReversed().map(shown), has_more: false };
    if (server.refusesWith) throw Object.assign(new Error("Refused."), { status: server.refusesWith });
    const { requests, input_file_id, endpoint, metadata } = JSON.parse(bytes);
    const lines = requests ?? files.get(input_file_id).trim().split("\n").map(JSON.parse);
    if (!requests && lines.some((line) => line.url !== endpoint || line.method !== "POST")) throw new Error("bad url");
    const made = shown(create(lines, requests ? 100_000 : 50_000, { metadata }));
    if (server.losesAnswers-- > 0) throw Object.assign(new Error("Bad gateway."), { status: 502 });
    return made;
  }

  const listener = createServer(async (request, response) => {
    const answer = await route(request, await buffer(request)).catch((error) => {
      response.statusCode = error.status ?? 400;
      return { error: { message: error.message } };
    });
    if (typeof answer !== "string") response.setHeader("content-type", "application/json");
    response.end(typeof answer === "string" ? answer : JSON.stringify(answer));
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => listener.close().closeAllConnections());
  server.url = `http://127.0.0.1:${listener.address().port}`;
  return server;
}
