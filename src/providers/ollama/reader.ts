import type { ReplyReader } from "../http/transport.js";
import { parseExactly } from "../shared/exact-json.js";

/** A line of a stream, or a whole response. */
interface OllamaResponse {
  model?: string;
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function?: { name?: string; arguments?: unknown } }[] | null;
  };
  logprobs?: unknown;
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
  error?: unknown;
}

/** Translates Ollama's responses to chunks for a reader of Chat Completions. `maxTokens` gives the limit that was sent. */
export function ollamaReader(chat: ReplyReader, maxTokens: () => number | undefined): ReplyReader {
  let callCount = 0;
  const readEvent = (response: OllamaResponse, source: string): boolean => {
    const { model, message, done, done_reason, prompt_eval_count, eval_count, error } = response;
    const [exact, stringify] = message?.tool_calls ? parseExactly(source, response) : [];
    // Each call comes whole.
    const tool_calls = exact?.message?.tool_calls?.map(({ id, function: called }) => ({
      index: callCount++,
      id,
      function: { name: called?.name, arguments: stringify?.(called?.arguments ?? {}) },
    }));
    const delta = { content: message?.content, reasoning: message?.thinking, tool_calls };
    const usage = done && { prompt_tokens: prompt_eval_count, completion_tokens: eval_count };
    // Ollama has one word for both limits.
    const isContextFull = done_reason === "length" && eval_count !== maxTokens();
    const finish_reason = isContextFull ? "contextSize" : done_reason;
    const logprobs = { content: response.logprobs };
    chat.readEvent({ model, error, usage, choices: [{ delta, logprobs, finish_reason }] }, source);
    return done === true;
  };
  return {
    reply: chat.reply,
    readEvent,
    isEmpty: ({ message }: OllamaResponse) => !message?.content,
    readWhole(response: OllamaResponse, source) {
      if (!response.message && !response.error) throw new Error(`the response has no message: ${source}`);
      readEvent(response, source);
    },
    finish: () => chat.finish(),
  };
}
