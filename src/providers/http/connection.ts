import { DeclaimError, messageOf, SetupError } from "../../core/errors.js";
import { describeErrorBody, type Secrets } from "../shared/failure.js";
import { untimedDispatcher } from "./dispatcher.js";

/** What the OpenAI and Anthropic clients have in common. Structural, as each ships two incompatible sets of types. */
export interface SdkClient {
  baseURL: string;
  timeout: number;
  maxRetries?: number;
  /** Anthropic's source of short-lived tokens. */
  credentials?: unknown;
  models?: { retrieve(name: string): Promise<unknown> };
}

interface GivenOptions {
  fetch?: Fetch;
  fetchOptions?: RequestInit;
  streamIdleTimeout?: number | null;
  workloadIdentity?: unknown;
  credential?: unknown;
}

/** The options that a client was made with, without the SDK's defaults. */
export function optionsOf(client: SdkClient): GivenOptions {
  return Reflect.get(client, "_options") ?? {};
}

export interface SdkResource {
  create(
    body: never,
    options: { signal?: AbortSignal; timeout?: number; maxRetries?: number; fetchOptions?: object },
  ): { asResponse(): Promise<Response> };
}

export interface Connection<Client extends SdkClient = SdkClient> {
  provider: string;
  client: Client;
  secrets: Secrets;
  /** Set when requests carry no key. */
  keyAdvice?: string;
}

type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

const MAX_ERROR_BODY = 65_536;

/** Connects on first use, so that a model can be declared where its key is not set. */
export function lazily<Client extends SdkClient>(connect: () => Connection<Client>): () => Connection<Client> {
  let connection: Connection<Client> | undefined;
  return () => {
    try {
      connection ??= connect();
      return connection;
    } catch (error) {
      throw error instanceof DeclaimError ? error : new SetupError(messageOf(error));
    }
  };
}

/**
 * The SDKs read an error's body with no limit of time or size, and drop it unless it has the shape that they know.
 * Read here, it falls under their timeout, and reaches them in that shape.
 */
export function guardFetch(custom: Fetch | undefined, secrets: Secrets): Fetch {
  return async (input, init) => {
    secrets.sentHeaders = init?.headers;
    // `timeout` is Bun's switch for its own limit of 5 minutes.
    const sent = { timeout: false, ...init };
    // A user's `fetch` may spread these options over a dispatcher of its own, such as a proxy, which must then win.
    if (!sent.dispatcher)
      Object.defineProperty(sent, "dispatcher", { value: untimedDispatcher(), enumerable: !custom, writable: true });
    const response = await (custom ?? fetch)(input, sent);
    if (response.status < 400 || !response.body) return response;
    const decoder = new TextDecoder();
    const reader = response.body.getReader();
    let text = "";
    while (text.length < MAX_ERROR_BODY) {
      const { done, value } = await reader.read();
      if (done) break;
      text += decoder.decode(value, { stream: true });
    }
    reader.cancel().catch(() => {});
    return new Response(JSON.stringify({ error: describeErrorBody(text) }), response);
  };
}
