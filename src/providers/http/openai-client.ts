import { type ClientOptions, OpenAI } from "openai";
import type { JsonObject } from "../../core/json.js";
import type { ModelOptions } from "../shared/options.js";
import { type Connection, guardFetch, type SdkClient, type SdkResource } from "./connection.js";
import { findEndpoint, missingKey, type Service } from "./endpoint.js";

export interface OpenAIClient extends SdkClient {
  chat: { completions: SdkResource };
  responses: SdkResource;
}

/** The `openai` package's client options, and corrections to what declaim assumes of the model. */
export interface OpenAIOptions extends ClientOptions, ModelOptions {
  /** A client of your own, such as an `AzureOpenAI`. The other client options are then unused. */
  client?: OpenAIClient;
}

/** Ways of signing in to OpenAI that the SDK handles whole. */
const OTHER_CREDENTIALS = ["provider", "workloadIdentity", "credential"];

/** A client that can do without a key, and can keep the `OPENAI_*` variables from a server that they were not set for. */
class IsolatedClient extends OpenAI {
  constructor(options: ClientOptions, trustsEnvironment: boolean) {
    const blank = trustsEnvironment ? {} : { organization: null, project: null };
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    // The SDK insists on a key, and on a header made of it.
    super({ adminAPIKey: null, ...blank, ...Object.fromEntries(given), apiKey: options.apiKey ?? "none" });
    // No option turns OPENAI_CUSTOM_HEADERS off.
    if (!trustsEnvironment) this._options.defaultHeaders = options.defaultHeaders;
    if (!options.apiKey) {
      this.apiKey = null;
      this.validateHeaders = () => {};
    }
    if (typeof options.apiKey === "function") return;
    // The SDK would build the same header for each request, which takes some 6% of a call's CPU time.
    let header: ReturnType<OpenAI["authHeaders"]> | undefined;
    const build = this.authHeaders.bind(this);
    this.authHeaders = (...args) => (header ??= build(...args));
  }
}

export function connectOpenAI(
  service: Service,
  { client, ...options }: Omit<OpenAIOptions, keyof ModelOptions>,
): Connection<OpenAIClient> {
  const { provider } = service;
  if (client) return { provider, client, secrets: { holders: [client] } };
  const secrets = { holders: [options] as object[] };
  const connection = (made: OpenAI, keyAdvice?: string): Connection<OpenAIClient> => {
    secrets.holders.push(made);
    return { provider, client: made, secrets, keyAdvice };
  };
  if (OTHER_CREDENTIALS.some((name) => (options as JsonObject)[name])) {
    return connection(new OpenAI({ apiKey: null, ...options }));
  }
  const endpoint = findEndpoint(service, options);
  const { baseURL, apiKey } = endpoint;
  if (!apiKey && endpoint.isHosted) throw missingKey(service, endpoint);
  const trustsEnvironment = endpoint.trustsEnvironment && service.variables === "OPENAI";
  const fetch = guardFetch(options.fetch, secrets);
  const made = new IsolatedClient({ ...options, baseURL, apiKey, fetch }, trustsEnvironment);
  return connection(made, apiKey ? undefined : endpoint.keyAdvice);
}
