import { withOptionalSignal } from "../../core/abort.js";
import type { JsonObject } from "../../core/json.js";
import type { Capabilities, Model, ModelRequest, Wire } from "../../core/model.js";
import { providerError } from "../shared/failure.js";
import { compressionOff } from "../shared/openrouter.js";
import { type ModelOptions, withDefaults } from "../shared/options.js";
import { withPortablePatterns } from "../shared/patterns.js";
import { ReplyBuilder, rethrowOwn } from "../shared/reply-builder.js";
import { invalidReply, type Sender, sendWithRetries } from "../shared/retry.js";
import { wellFormed } from "../shared/well-formed.js";
import { type Connection, lazily, type SdkClient, type SdkResource } from "./connection.js";
import { findEndpoint, readVariable, type Service } from "./endpoint.js";
import { parseObject, type ReplyReader, readResponse, sendRequest } from "./transport.js";

/** One provider's HTTP API. */
export interface Api<Client extends SdkClient> {
  service: Service;
  /** What follows the base URL. */
  path: string;
  connect(): Connection<Client>;
  resource(client: Client): SdkResource;
  body: Wire["body"];
  /** Whether this request must be streamed, though the caller wants the reply whole. */
  needsStream?(body: JsonObject): boolean;
  /** Its SDK refuses a long request that names no timeout of its own. */
  needsTimeout?: boolean;
  reader(reply: ReplyBuilder, request: ModelRequest): ReplyReader;
  /** What to add to the error, if the server refuses this request. */
  advice?(body: JsonObject): string | undefined;
}

export function httpModel<Client extends SdkClient>(
  name: string,
  capabilities: Capabilities,
  options: ModelOptions & { baseURL?: string | null; client?: SdkClient },
  api: Api<Client>,
): Model {
  const { provider } = api.service;
  const connect = lazily(api.connect);
  const wire: Wire = {
    url() {
      // A client for Azure, Bedrock or Vertex makes a path of its own.
      if (options.client) return undefined;
      const { origin, pathname } = new URL(findEndpoint(api.service, options).baseURL);
      return origin + pathname.replace(/\/$/, "") + api.path;
    },
    body(request, isStreamed) {
      const body = wellFormed(api.body(withPortablePatterns(withDefaults(request, options)), isStreamed));
      const address = options.client?.baseURL ?? options.baseURL ?? readVariable(`${api.service.variables}_BASE_URL`);
      const isOpenRouter = provider === "openrouter" || address?.includes("openrouter.ai/");
      return isOpenRouter ? { ...body, ...compressionOff(body) } : body;
    },
    read(response, request) {
      const reader = api.reader(new ReplyBuilder(request, undefined), request);
      const text = typeof response === "string" ? response : JSON.stringify(response);
      try {
        reader.readWhole(parseObject(text), text);
        return reader.finish();
      } catch (error) {
        rethrowOwn(error);
        const failure = providerError(error, { provider, secrets: { holders: [options] } });
        const invalid = invalidReply(failure, reader.reply);
        if (!invalid) throw failure;
        return invalid;
      }
    },
    async withClient(use) {
      const connection = connect();
      return use(connection.client).catch((error) => Promise.reject(providerError(error, connection)));
    },
  };
  return {
    provider,
    name,
    ...capabilities,
    providerOptions: options.providerOptions,
    wire,
    lookUp: async () => connect().client.models?.retrieve(name),
    async generate(request, onDelta) {
      const connection = connect();
      const { client } = connection;
      let body = wire.body(request, onDelta !== undefined);
      if (!onDelta && api.needsStream?.(body)) body = wire.body(request, true);
      return await withOptionalSignal(request.signal, (signal) => {
        let response: Response | undefined;
        const sender: Sender = {
          maxRetries: client.maxRetries ?? 2,
          renewsToken: Boolean(client.credentials),
          async send(reply) {
            response = undefined;
            response = await sendRequest(client, api.resource(client), body, signal, api.needsTimeout);
            return await readResponse(client, response, api.reader(reply, request), signal);
          },
          explain: (error) => providerError(error, { ...connection, advice: api.advice?.(body) }, response?.status),
        };
        return sendWithRetries(sender, request, onDelta, signal);
      });
    },
  };
}
