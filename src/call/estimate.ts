// A request's size in tokens, before a provider has counted them.
import type { AssistantMessage, Message, Part } from "../core/messages.js";
import type { ModelRequest } from "../core/model.js";

/** Providers scale a picture down to about this. A PDF may take far more, which only reported usage shows. */
const ATTACHMENT_TOKENS = 1500;
const MESSAGE_TOKENS = 4;

/** About four characters a token in ASCII, and one in other scripts. It is not rounded, so a text's pieces add up to it. */
export function tokensOfPiece(text: string): number {
  let tokens = 0;
  for (let at = 0; at < text.length; at++) tokens += text.charCodeAt(at) < 128 ? 0.25 : 1;
  return tokens;
}

const tokensOfText = (text: string): number => Math.ceil(tokensOfPiece(text));

export function tokensOfMessage(message: Message): number {
  const { content } = message;
  const parts: Part[] = typeof content === "string" ? [{ type: "text", text: content }] : [...content];
  if (message.role === "tool") parts.push(...(message.attachments ?? []));
  const calls = (message.role === "assistant" && message.toolCalls) || [];
  for (const call of calls) parts.push({ type: "text", text: call.name + call.arguments });
  return parts.reduce(
    (sum, part) => sum + (part.type === "text" ? tokensOfText(part.text) : ATTACHMENT_TOKENS),
    MESSAGE_TOKENS + (message.role === "assistant" ? tokensOfSearches(message) : 0),
  );
}

/** Claude is sent the pages that its searches found again, in the encrypted form that it gave. */
function tokensOfSearches({ providerData }: AssistantMessage): number {
  if (!providerData) return 0;
  const listed = (list: unknown): Record<string, unknown>[] => (Array.isArray(list) ? list.map(Object) : []);
  return Object.values(providerData)
    .flatMap((state) => listed(Object(state).blocks))
    .flatMap(({ content }) => listed(content))
    .reduce((sum, { encrypted_content: page = "" }) => sum + Math.ceil(String(page).length / 4), 0);
}

export function tokensOfRequest({
  messages,
  tools,
  format,
}: Pick<ModelRequest, "messages" | "tools" | "format">): number {
  const schemas = tools.length > 0 || format ? tokensOfText(JSON.stringify([tools, format])) : 0;
  return messages.reduce((sum, message) => sum + tokensOfMessage(message), schemas);
}
