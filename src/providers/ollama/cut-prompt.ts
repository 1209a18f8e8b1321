import type { Message } from "../../core/messages.js";
import type { ReplyReader } from "../http/transport.js";
import { partsOf } from "../shared/history.js";

interface Completion {
  system_fingerprint?: unknown;
  usage?: { prompt_tokens?: number } | null;
}

/**
 * Ollama's Chat Completions endpoint cuts a long prompt and doesn't say so. A word takes at least one token, so this
 * refuses its reply if it read fewer tokens than it was sent words. A smaller cut cannot be seen.
 */
export function refusingCutPrompts(reader: ReplyReader, messages: readonly Message[]): ReplyReader {
  const check = ({ system_fingerprint, usage }: Completion): void => {
    const tokens = usage?.prompt_tokens;
    if (system_fingerprint !== "fp_ollama" || !tokens) return;
    // A chat template may leave out part of the model's own messages.
    const parts = messages.flatMap(({ role, content }) => (role === "assistant" ? [] : partsOf(content)));
    const words = parts.flatMap((part) => (part.type === "text" && part.text.match(/ [\p{L}\p{N}]/gu)) || []).length;
    if (tokens >= words) return;
    const message = `Ollama read only ${tokens} tokens of a prompt of ${words} words or more. Use ollama(), and raise its contextSize.`;
    throw Object.assign(new Error(message), { code: "context_length_exceeded" });
  };
  return {
    reply: reader.reply,
    isEmpty: reader.isEmpty?.bind(reader),
    finish: () => reader.finish(),
    readEvent(event, source) {
      check(event);
      return reader.readEvent(event, source);
    },
    readWhole(body, source) {
      check(body);
      reader.readWhole(body, source);
    },
  };
}
