import type { JsonObject } from "../../core/json.js";
import type { AssistantMessage, Part, ToolMessage } from "../../core/messages.js";
import type { ModelRequest, WebSearchOptions } from "../../core/model.js";
import { argumentsObject, inlined, schemaInWords, withProviderOptions } from "../shared/body.js";
import { CallIds } from "../shared/call-ids.js";
import { CACHED, partsOf, type SentMessage, withCachePoints } from "../shared/history.js";
import type { ClaudeTraits } from "../shared/model-traits.js";
import { isUnedited, type Owner, stateOf } from "../shared/provider-data.js";
import { type AnthropicState, type Block, isSearch, isThinking } from "./blocks.js";
import { claudeThinking, type Thinking } from "./thinking.js";

interface Turn {
  role: "user" | "assistant";
  content: Block[];
}

export function messagesRequest(
  owner: Owner,
  traits: ClaudeTraits,
  request: ModelRequest,
  stream: boolean,
): JsonObject {
  const { format, tools, toolChoice, singleCall, cache, providerOptions } = request;
  const ownThinking = providerOptions?.thinking as Thinking | undefined;
  const { thinking, effort } = ownThinking
    ? { thinking: ownThinking, effort: undefined }
    : claudeThinking(traits, request);
  const { system, turns } = conversation(withCachePoints(request), owner);
  const maxTokens = request.maxTokens ?? traits.defaultMaxTokens + (thinking?.budget_tokens ?? 0);
  const body: JsonObject = { model: owner.name, max_tokens: maxTokens, messages: turns, thinking };
  const schema = format?.strict && { description: format.description, ...format.parameters };
  if (schema || effort) body.output_config = { format: schema ? { type: "json_schema", schema } : undefined, effort };
  if (format && !schema) system.texts.push(schemaInWords(format));
  if (tools.length > 0) {
    body.tools = tools.map(({ name, description, parameters, strict, search }, at) => ({
      name,
      ...(search ? searchTool(search) : { description, input_schema: parameters, strict: strict || undefined }),
      // A request may have four breakpoints, and automatic caching takes one.
      ...(cache && at === tools.length - 1 && !providerOptions?.cache_control && CACHED),
    }));
    const forces = toolChoice && thinking?.type !== "enabled" && !traits.cannotForceTools;
    if (toolChoice && !forces) system.texts.push("Answer by calling a tool.");
    if (forces || singleCall) {
      body.tool_choice = { type: forces ? "any" : "auto", disable_parallel_tool_use: singleCall || undefined };
    }
  }
  const text = system.texts.join("\n\n");
  if (text) body.system = system.endsCache ? [{ type: "text", text, ...CACHED }] : text;
  if (traits.takesTemperature && (!thinking || thinking.type === "disabled")) body.temperature = request.temperature;
  if (stream) body.stream = true;
  return withProviderOptions(body, providerOptions);
}

/** Later versions of the tool also run code, and only some models have them. */
function searchTool({ maxUses, allowedDomains, userLocation }: WebSearchOptions): JsonObject {
  const location = userLocation && { type: "approximate", ...userLocation };
  return { type: "web_search_20250305", max_uses: maxUses, allowed_domains: allowedDomains, user_location: location };
}

function conversation(
  messages: readonly SentMessage[],
  owner: Owner,
): { system: { texts: string[]; endsCache?: boolean }; turns: Turn[] } {
  const system = { texts: [] as string[], endsCache: false };
  const turns: Turn[] = [];
  const ids = new CallIds(/^[\w-]{1,64}$/);
  let hasAnswered = false;
  const add = (role: Turn["role"], blocks: Block[], endsCache: boolean | undefined): void => {
    // Blank text is refused, and so is a turn with no content, or with only thinking.
    const content = blocks.filter(isNotBlank);
    const end = content.findLastIndex((block) => !isThinking(block));
    if (end < 0) return;
    if (endsCache) content[end] = { ...(content[end] as Block), ...CACHED };
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else turns.push({ role, content });
  };
  for (const message of messages) {
    const { endsCache } = message;
    if (message.role === "assistant") {
      hasAnswered = true;
      add("assistant", assistantBlocks(message, owner, ids), endsCache);
    } else if (message.role === "tool") {
      add("user", [resultBlock(message, ids)], endsCache);
    } else if (message.role === "system" && !hasAnswered) {
      if (message.content.trim()) system.texts.push(message.content);
      if (endsCache) system.endsCache = true;
    } else {
      // A later system message stays in its place: a changed system prompt would void the thinking before it.
      add("user", partsOf(message.content).map(userBlock), endsCache);
    }
  }
  // Results must open their turn.
  const rank = (block: Block): number => (block.type === "tool_result" ? 0 : 1);
  for (const turn of turns) turn.content.sort((a, b) => rank(a) - rank(b));
  return { system, turns: withoutHalfSearches(turns) };
}

/** A search that lacks its call or its result is refused, unless it is about to run. A stopped turn can leave one. */
function withoutHalfSearches(turns: Turn[]): Turn[] {
  const searches = turns.flatMap(({ content }) => content.filter(isSearch));
  if (searches.length === 0) return turns;
  const [calls, results] = [new Set(searches.map(({ id }) => id)), new Set(searches.map((block) => block.tool_use_id))];
  const open = turns.findLast(({ content }) => content.some(({ type }) => type !== "tool_result"));
  for (const turn of turns) {
    turn.content = turn.content.filter(({ type, name, id, tool_use_id: callId }) => {
      if (type === "web_search_tool_result") return calls.has(callId as string);
      return type !== "server_tool_use" || name !== "web_search" || turn === open || results.has(id);
    });
  }
  return turns.filter(({ content }) => !content.every(isThinking));
}

function isNotBlank(block: Block): boolean {
  return block.type !== "text" || Boolean(block.text?.trim());
}

function resultBlock({ toolCallId, content: text, attachments, isError }: ToolMessage, ids: CallIds): Block {
  const content = attachments?.length ? [...partsOf(text), ...attachments].map(userBlock).filter(isNotBlank) : text;
  return {
    type: "tool_result",
    tool_use_id: ids.ofResult(toolCallId),
    content: content || undefined,
    is_error: isError,
  };
}

function assistantBlocks(message: AssistantMessage, owner: Owner, ids: CallIds): Block[] {
  const calls = (message.toolCalls ?? []).map(({ id, name, arguments: text }) => ({
    type: "tool_use",
    id: ids.ofCall(id),
    name,
    input: argumentsObject(text),
  }));
  const { blocks, answer } = stateOf<AnthropicState>(message, owner) ?? {};
  const texts = answer !== undefined ? [answer] : (blocks?.map((block) => block.text ?? "") ?? []);
  if (blocks && isUnedited(message, texts, blocks.filter((block) => block.type === "tool_use").length)) {
    return blocks.map((block) => (block.type === "tool_use" ? { ...block, ...calls.shift() } : block));
  }
  return [{ type: "text", text: message.content }, ...calls];
}

function userBlock(part: Part): Block {
  if (part.type === "text") return { type: "text", text: part.text };
  const file = inlined(part);
  const source =
    "url" in file ? { type: "url", url: file.url } : { type: "base64", media_type: file.mediaType, data: file.data };
  return { type: part.type === "pdf" ? "document" : "image", source };
}
