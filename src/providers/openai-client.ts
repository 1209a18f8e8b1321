import { type ClientOptions, OpenAI } from "openai";
import { type Connection, guardFetch, type SdkClient, type SdkResource } from "./connection.js";
import { findEndpoint, missingKey, type Service } from "./endpoint.js";
import type { ModelOptions } from "./options.js";

export interface OpenAIClient extends SdkClient {
  chat: { completions: SdkResource };
  responses: SdkResource;
}

/** The `openai` package's client options, and corrections to what declaim assumes of the model. */
export interface OpenAIOptions extends ClientOptions, ModelOptions {
  /** A client of your own, such as an `AzureOpenAI`. The other client options are then unused. */
  client?: OpenAIClient;
}

/** A client that can do without a key, and can keep the `OPENAI_*` variables from a server that they were not set for. */
class IsolatedClient extends OpenAI {
  constructor(options: ClientOptions, keyless: boolean, trustsEnvironment: boolean) {
    const blank = trustsEnvironment ? {} : { organization: null, project: null };
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    // The SDK insists on a key, and on a header made of it.
    super({ adminAPIKey: null, ...blank, ...Object.fromEntries(given), ...(keyless && { apiKey: "none" }) });
    // No option turns OPENAI_CUSTOM_HEADERS off.
    if (!trustsEnvironment) this._options.defaultHeaders = options.defaultHeaders;
    if (keyless) {
      this.apiKey = null;
      this.validateHeaders = () => {};
    }
  }
}

export function connectOpenAI(
  service: Service,
  { client, ...options }: Omit<OpenAIOptions, keyof ModelOptions>,
): Connection<OpenAIClient> {
  const { provider } = service;
  if (client) return { provider, client, secrets: { holders: [client] } };
  const secrets = { holders: [options] as object[] };
  const fetch = guardFetch(options.fetch, secrets);
  const connection = (made: OpenAI, keyAdvice?: string): Connection<OpenAIClient> => {
    secrets.holders.push(made);
    return { provider, client: made, secrets, keyAdvice };
  };
  // The SDK's `provider` option brings its own address and credentials.
  if (options.provider) return connection(new OpenAI({ ...options, fetch }));
  const endpoint = findEndpoint(service, options.workloadIdentity ? { ...options, apiKey: null } : options);
  const { baseURL, apiKey = null } = endpoint;
  const keyless = !apiKey && !options.workloadIdentity;
  if (keyless && endpoint.isHosted) throw missingKey(service, endpoint);
  const trustsEnvironment = endpoint.trustsEnvironment && service.variables === "OPENAI";
  const made = new IsolatedClient({ ...options, baseURL, apiKey, fetch }, keyless, trustsEnvironment);
  return connection(made, keyless ? endpoint.keyAdvice : undefined);
}
