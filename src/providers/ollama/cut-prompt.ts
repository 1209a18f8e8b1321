// Ollama's copies of OpenAI's and Anthropic's APIs cut a prompt that doesn't fit, and don't say so.
import type { SdkClient } from "../http/connection.js";
import type { ReplyBuilder } from "../shared/reply-builder.js";
import { apiUrl } from "./transport.js";

/** Assumed where the server doesn't give its context size. */
const SMALL_CONTEXT = 512;

interface GettingClient extends SdkClient {
  get(url: string, options: object): Promise<{ models: { name: string; context_length: number }[] }>;
}

/**
 * Refuses a reply unless its prompt cannot have been cut. Ollama drops earlier messages, and then tokens. If it dropped
 * tokens, those that it read fill half of the context or more. A message has no more tokens than bytes.
 */
export async function refuseCutPrompt(reply: ReplyBuilder, client?: SdkClient, signal?: AbortSignal): Promise<void> {
  const { request, usage, model } = reply;
  const bytesOf = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length;
  const read = usage.inputTokens || bytesOf([request.messages, request.tools]);
  const droppable = request.messages.slice(0, -1).filter(({ role }, at) => role !== "system" || at > 0);
  const needed = 2 * (read + usage.outputTokens) + bytesOf(droppable);
  if (needed < SMALL_CONTEXT) return;
  const size = await (client as GettingClient | undefined)
    ?.get(apiUrl(`${client?.baseURL}`, "ps"), { signal, maxRetries: 0, timeout: 10_000 })
    .then(({ models }) => models.find(({ name }) => name === model || name === `${model}:latest`)?.context_length)
    .catch(() => undefined);
  if (size && needed < size) return;
  const context = size ? `its context of ${size} tokens` : "a context of unknown size";
  const message = `Ollama may have cut the prompt to fit ${context}. Use ollama(), which forbids that and takes a contextSize.`;
  throw Object.assign(new Error(message), { code: "context_length_exceeded" });
}
