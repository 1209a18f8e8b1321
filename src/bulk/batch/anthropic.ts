import type { Anthropic } from "@anthropic-ai/sdk";
import type { Wire } from "../../core/model.js";
import { parseExactly } from "../../providers/shared/exact-json.js";
import { providerError } from "../../providers/shared/failure.js";
import { type BatchApi, CLOCK_SKEW_MS, linesOf, type RequestResult, SUBMITTING, unanswered } from "./api.js";

const provider = "anthropic";

/** A batch's errors have a type, and no HTTP status. */
const STATUSES: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
};

export function anthropicBatches(withClient: NonNullable<Wire["withClient"]>): BatchApi {
  const use = <T>(work: (client: Anthropic) => Promise<T>): Promise<T> =>
    withClient(async (client) => {
      if (!(client as Anthropic).messages.batches)
        throw new Error("this client has no batch API, as on Bedrock and Vertex");
      return work(client as Anthropic);
    });

  const resultOf = (line: string, batch: string, client: Anthropic): RequestResult => {
    const [{ custom_id: id, result }, stringify] = parseExactly(line, JSON.parse(line));
    if (result.type === "succeeded") return { id, response: stringify(result.message) };
    if (result.type !== "errored") return { id, error: unanswered(provider, batch, `it was ${result.type}`) };
    const refusal = { ...result.error.error, status: STATUSES[result.error.error.type] ?? 500 };
    return { id, error: providerError(refusal, { provider, secrets: { holders: [client] } }) };
  };

  return {
    maxRequests: 100_000,
    // Less the brackets around the requests.
    maxBytes: 255_999_000,
    write: (id, params) => JSON.stringify({ custom_id: id, params }),
    submit: (requests) =>
      use(
        async ({ messages }) =>
          (await messages.batches.create({ requests: requests.map((text) => JSON.parse(text)) }, SUBMITTING)).id,
      ),
    // A batch has no metadata. One of the same size and time may be another job's, which the ids in its results show.
    find: ({ at, requests }) =>
      use(async ({ messages }) => {
        const found: string[] = [];
        for await (const { id, created_at, request_counts } of messages.batches.list({ limit: 100 })) {
          if (Date.parse(created_at) < at - CLOCK_SKEW_MS) break;
          if (Object.values(request_counts).reduce((sum, count) => sum + count) === requests.length) found.push(id);
        }
        return found;
      }),
    collect: (id, onResult, signal) =>
      use(async (client) => {
        const { processing_status, results_url } = await client.messages.batches.retrieve(id, {}, { signal });
        if (processing_status !== "ended") return undefined;
        // As text, since the SDK's own reader would round a long number in a tool's arguments.
        const response =
          results_url &&
          (await client.get(results_url, { headers: { Accept: "application/binary" }, signal }).asResponse());
        if (response) for await (const line of linesOf(response)) onResult(resultOf(line, id, client));
        return unanswered(provider, id, "its results do not have it");
      }),
    cancel: (id) => use(({ messages }) => messages.batches.cancel(id)),
  };
}
