import type { SdkClient, SdkResource } from "../http/connection.js";

/** The method with which the `openai` package's client reaches any address. */
interface PostingClient extends SdkClient {
  post(url: string, options: object): { asResponse(): Promise<Response> };
}

/** An endpoint of Ollama's own API. A base URL may be the server's own, or end in `/v1` or `/api`. */
export function apiUrl(baseURL: string, endpoint: string): string {
  return `${baseURL.replace(/(?<!\/)(\/v1|\/api)?\/*$/, "")}/api/${endpoint}`;
}

export function chatResource(client: SdkClient): SdkResource {
  const url = apiUrl(client.baseURL, "chat");
  return {
    create: (body: { stream?: boolean }, options) => ({
      async asResponse() {
        const response = await (client as PostingClient).post(url, { ...options, body }).asResponse();
        return body.stream ? asEvents(response) : response;
      },
    }),
  };
}

/** Ollama streams lines of JSON. As server-sent events, they are read within the same limits as any other stream. */
function asEvents({ body, status }: Response): Response {
  const [decoder, encoder] = [new TextDecoder(), new TextEncoder()];
  const events = new TransformStream<Uint8Array, Uint8Array>({
    start: (output) => output.enqueue(encoder.encode("data:")),
    transform: (bytes, output) =>
      output.enqueue(encoder.encode(decoder.decode(bytes, { stream: true }).replaceAll("\n", "\n\ndata:"))),
  });
  return new Response(body?.pipeThrough(events), { status, headers: { "content-type": "text/event-stream" } });
}
