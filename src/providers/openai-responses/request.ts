import type { JsonObject } from "../../core/json.js";
import type { AssistantMessage, Message, Part } from "../../core/messages.js";
import type { ModelRequest, WebSearchOptions } from "../../core/model.js";
import { inlined, searchOf, urlOf, withProviderOptions } from "../shared/body.js";
import { CallIds } from "../shared/call-ids.js";
import { CACHE_BREAKPOINT, isEmptyReply, partsOf } from "../shared/history.js";
import { cacheOptions, effortOf, type ModelTraits } from "../shared/model-traits.js";
import { mayGiveProbabilities } from "../shared/probabilities.js";
import { isUnedited, type Owner, stateOf } from "../shared/provider-data.js";
import { wellFormedJson } from "../shared/well-formed.js";
import { type Item, isAnswer, isSearch, type ResponsesState, textOf } from "./items.js";

export function responsesRequest(
  owner: Owner,
  traits: ModelTraits,
  request: ModelRequest,
  stream: boolean,
): JsonObject {
  const { format, tools, providerOptions } = request;
  const ids = new CallIds(/^.{1,64}$/);
  const isStored = providerOptions?.store === true;
  // The server marks the end of a conversation itself. Only input can carry a mark, and an example's answer is none.
  const fixed = request.messages.slice(0, (traits.takesCacheBreakpoints && request.cache?.fixedMessages) || 0);
  const cacheEnd = fixed.findLastIndex(({ role }) => role === "system" || role === "user");
  const input = request.messages.flatMap((message, at) =>
    at === cacheEnd ? [cachedInput(message)] : inputItems(message, owner, ids, isStored),
  );
  const body: JsonObject = { model: owner.name, input, store: false, max_output_tokens: request.maxTokens };
  if (!traits.refusesEncryptedReasoning) body.include = ["reasoning.encrypted_content"];
  const search = searchOf(request);
  if (search) body.include = [...((body.include as string[]) ?? []), "web_search_call.action.sources"];
  if (request.probabilities && mayGiveProbabilities(owner.provider, owner.name, request))
    body.include = [...((body.include as string[]) ?? []), "message.output_text.logprobs"];
  if (search?.maxUses) body.max_tool_calls = search.maxUses;
  if (format) {
    const { name, description, parameters: schema, strict } = format;
    body.text = { format: { type: "json_schema", name, description, schema, strict } };
  } else if (request.expectsJson && tools.length === 0) {
    body.text = { format: { type: "json_object" } };
  }
  if (tools.length > 0) {
    // `strict` is always given, as without it the server would make every property required.
    body.tools = tools.map(({ name, description, parameters, strict, search }) =>
      search ? searchTool(search) : { type: "function", name, description, parameters, strict },
    );
    body.tool_choice = request.toolChoice;
    if (request.singleCall) body.parallel_tool_calls = false;
  }
  const effort = (providerOptions?.reasoning as JsonObject | undefined)?.effort ?? effortOf(traits, request.reasoning);
  // A summary is asked for only where it has a reader, as an organization that is not verified is refused one.
  const summary = request.reasoning && request.onReasoning && effort !== "none" ? "auto" : undefined;
  if (effort) body.reasoning = { effort, summary };
  if (!traits.isOpenAIReasoner || effort === "none") body.temperature = request.temperature;
  body.prompt_cache_options = cacheOptions(traits, request);
  if (stream) body.stream = true;
  return withProviderOptions(body, providerOptions);
}

function searchTool({ allowedDomains, userLocation }: WebSearchOptions): JsonObject {
  const location = userLocation && { type: "approximate", ...userLocation };
  return {
    type: "web_search",
    filters: allowedDomains && { allowed_domains: allowedDomains },
    user_location: location,
  };
}

function inputItems(message: Message, owner: Owner, ids: CallIds, isStored: boolean): object[] {
  const { role, content } = message;
  if (isEmptyReply(message)) return [];
  if (message.role === "assistant") return assistantItems(message, owner, ids, isStored);
  if (message.role === "tool") {
    const { toolCallId, attachments } = message;
    const output = attachments?.length
      ? [...(content ? partsOf(content) : []), ...attachments].map(inputPart)
      : content;
    return [{ type: "function_call_output", call_id: ids.ofResult(toolCallId), output }];
  }
  return [{ role, content: typeof content === "string" ? content : content.map(inputPart) }];
}

function cachedInput({ role, content }: Message): object {
  const parts = partsOf(content).map(inputPart);
  return { role, content: [...parts.slice(0, -1), { ...parts.at(-1), ...CACHE_BREAKPOINT }] };
}

function assistantItems(message: AssistantMessage, owner: Owner, ids: CallIds, isStored: boolean): object[] {
  const calls = (message.toolCalls ?? []).map(({ id, name, arguments: text }) => ({
    type: "function_call",
    call_id: ids.ofCall(id),
    name,
    arguments: wellFormedJson(text),
  }));
  const { items, answer } = stateOf<ResponsesState>(message, owner) ?? {};
  const callCount = items?.filter((item) => item.type === "function_call").length ?? 0;
  if (!items || !isUnedited(message, answer ? [answer] : items.filter(isAnswer).map(textOf), callCount)) {
    return message.content ? [{ role: "assistant", content: message.content }, ...calls] : calls;
  }
  // Reasoning is refused with nothing after it, or with only an id where nothing was stored.
  const isUsable = (item: Item): boolean =>
    item.type !== "reasoning" || isStored || Boolean(item.encrypted_content || item.content?.length);
  const answered = items.slice(0, items.findLastIndex((item) => item.type !== "reasoning") + 1);
  // A search cannot do without its id, and so not without its reasoning.
  const usable = answered.every(isUsable) ? answered : answered.filter((item) => isUsable(item) && !isSearch(item));
  return usable.map((item) => {
    const replayed = item.type === "function_call" ? { ...item, ...calls.shift() } : item;
    // An item's id ties it to the reasoning before it.
    return usable.length === answered.length ? replayed : { ...replayed, id: undefined };
  });
}

function inputPart(part: Part): JsonObject {
  if (part.type === "text") return { type: "input_text", text: part.text };
  if (part.type === "image") return { type: "input_image", image_url: urlOf(part), detail: "auto" };
  const pdf = inlined(part);
  if ("url" in pdf) return { type: "input_file", file_url: pdf.url };
  return { type: "input_file", filename: "document.pdf", file_data: urlOf(pdf) };
}
