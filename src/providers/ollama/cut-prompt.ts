import type { Message } from "../../core/messages.js";
import { partsOf } from "../shared/history.js";

/**
 * Ollama's Chat Completions endpoint cuts a long prompt and doesn't say so. A word takes at least one token, so this
 * refuses its reply if it read fewer tokens than it was sent words. A smaller cut cannot be seen.
 */
export function refuseCutPrompt(messages: readonly Message[], tokens: number | undefined): void {
  // A chat template may leave out part of the model's own messages.
  const parts = messages.flatMap(({ role, content }) => (role === "assistant" ? [] : partsOf(content)));
  const words = parts.flatMap((part) => (part.type === "text" && part.text.match(/ [\p{L}\p{N}]/gu)) || []).length;
  if (!tokens || tokens >= words) return;
  const message = `Ollama read only ${tokens} tokens of a prompt of ${words} words or more. Use ollama(), and raise its contextSize.`;
  throw Object.assign(new Error(message), { code: "context_length_exceeded" });
}
