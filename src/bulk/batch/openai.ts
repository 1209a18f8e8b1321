import type { OpenAI } from "openai";
import { ProviderError } from "../../core/errors.js";
import type { Wire } from "../../core/model.js";
import { providerError } from "../../providers/shared/failure.js";
import { type BatchApi, CLOCK_SKEW_MS, linesOf, type RequestResult, SUBMITTING, unanswered } from "./api.js";

/** Any other answer, such as a gateway's page, is no end: the batch's requests would be paid for again. */
const ENDED = /^(completed|failed|expired|cancell?ed)$/i;

export function openaiBatches(
  provider: string,
  withClient: NonNullable<Wire["withClient"]>,
  endpoint: "/v1/responses" | "/v1/chat/completions",
): BatchApi {
  const use = <T>(work: (client: OpenAI) => Promise<T>): Promise<T> => withClient((client) => work(client as OpenAI));

  const resultOf = (line: string, batch: string, client: OpenAI): RequestResult => {
    const { custom_id: id, response, error } = JSON.parse(line);
    if (!response)
      return { id, error: unanswered(provider, batch, `${error?.code}: ${error?.message}`.replace(/\.$/, "")) };
    if (response.status_code < 300) return { id, response: JSON.stringify(response.body) };
    const refusal = { ...(response.body?.error ?? error), status: response.status_code };
    return { id, error: providerError(refusal, { provider, secrets: { holders: [client] } }) };
  };

  return {
    maxRequests: 50_000,
    maxBytes: 200_000_000,
    write: (id, body) => JSON.stringify({ custom_id: id, method: "POST", url: endpoint, body }),
    submit: (requests, token) =>
      use(async (client) => {
        const file = new File(
          requests.map((line) => `${line}\n`),
          "requests.jsonl",
        );
        const { id } = await client.files.create({ file, purpose: "batch" }, { timeout: SUBMITTING.timeout });
        const batch = { input_file_id: id, endpoint, completion_window: "24h", metadata: { declaim: token } } as const;
        return (await client.batches.create(batch, SUBMITTING)).id;
      }),
    find: ({ token, at }) =>
      use(async (client) => {
        // The newest come first.
        for await (const { id, metadata, created_at } of client.batches.list({ limit: 100 })) {
          if (metadata?.declaim === token) return [id];
          if (created_at * 1000 < at - CLOCK_SKEW_MS) break;
        }
        return [];
      }),
    collect: (id, onResult, signal) =>
      use(async (client) => {
        const { status, output_file_id, error_file_id, errors } = await client.batches.retrieve(id, { signal });
        if (!ENDED.test(status)) return undefined;
        for (const file of [output_file_id, error_file_id]) {
          if (!file) continue;
          for await (const line of linesOf(await client.files.content(file, { signal })))
            onResult(resultOf(line, id, client));
        }
        if (status !== "failed") return unanswered(provider, id, `it ended as ${status}`);
        const reasons = (errors?.data ?? []).slice(0, 3).map(({ code, message }) => `${code}: ${message}`);
        return new ProviderError(`${provider} refused the batch ${id}. ${reasons.join(" ")}`, {
          provider,
          retryable: true,
        });
      }),
    cancel: (id) => use((client) => client.batches.cancel(id)),
  };
}
