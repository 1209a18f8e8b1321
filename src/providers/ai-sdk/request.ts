import type { JsonObject } from "../../core/json.js";
import type { AssistantMessage, Attachment, Message, Part } from "../../core/messages.js";
import type { ModelRequest } from "../../core/model.js";
import { argumentsObject, inlined, schemaInWords, withProviderOptions } from "../shared/body.js";
import { partsOf } from "../shared/history.js";
import { cacheOptions, modelTraits } from "../shared/model-traits.js";
import { isUnedited, type Owner, stateOf } from "../shared/provider-data.js";
import { acceptableHistory } from "./history.js";
import { reasoningOptions } from "./reasoning.js";
import { type AiSdkState, isAnswer } from "./specification.js";

/** A provider reads the mark under its own name, and ignores the others. */
const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } }, bedrock: { cachePoint: { type: "default" } } };

const IMAGE_EXTENSION = /\.(png|gif|webp|heic|heif|avif)$/i;

/** With `showsSchema`, the messages already describe the reply's schema. */
export function callOptions(owner: Owner, version: string, request: ModelRequest, showsSchema: boolean): JsonObject {
  const { format, tools } = request;
  const marksCache = owner.name.includes("claude");
  const prompt = acceptableHistory(request, owner).map(
    (message): JsonObject => ({
      ...promptMessage(message, owner, version),
      ...(marksCache && message.endsCache && { providerOptions: CACHED }),
    }),
  );
  const options: JsonObject = {
    prompt,
    temperature: request.temperature,
    maxOutputTokens: request.maxTokens,
    providerOptions: request.providerOptions,
  };
  if (request.reasoning && version === "v4") options.reasoning = request.reasoning;
  else if (request.reasoning)
    options.providerOptions = withProviderOptions(reasoningOptions(owner, request), request.providerOptions);
  const promptCacheOptions = cacheOptions(modelTraits(owner.name), request);
  if (promptCacheOptions && /^(openai|azure)\./.test(owner.provider)) {
    // Azure's provider reads the options under `azure`, if there are any, in place of those under `openai`.
    const key =
      owner.provider === "azure.responses" && (options.providerOptions as JsonObject)?.azure ? "azure" : "openai";
    options.providerOptions = withProviderOptions(
      { [key]: { promptCacheOptions } },
      options.providerOptions as JsonObject,
    );
  }
  if (format?.strict) {
    const { name, description, parameters: schema } = format;
    options.responseFormat = { type: "json", name, description, schema };
  } else if (format && !showsSchema) {
    // The specification has no way to say that a schema is not strict, and most providers assume that it is.
    const first = prompt[0]?.role === "system" ? prompt.shift() : undefined;
    prompt.unshift({
      ...first,
      role: "system",
      content: [schemaInWords(format), first?.content].filter(Boolean).join("\n\n"),
    });
  }
  if (tools.length > 0) {
    options.tools = tools.map(({ name, description, parameters, strict }) => ({
      type: "function",
      name,
      description,
      inputSchema: parameters,
      strict,
    }));
    options.toolChoice = { type: request.toolChoice ?? "auto" };
  }
  return options;
}

function promptMessage(message: Message, owner: Owner, version: string): JsonObject {
  switch (message.role) {
    case "system":
      return { role: "system", content: message.content };
    case "user":
      return { role: "user", content: partsOf(message.content).map((part) => userPart(part, version)) };
    case "assistant":
      return { role: "assistant", content: assistantParts(message, owner) };
    case "tool": {
      const { toolCallId, name: toolName, content: value, attachments, isError } = message;
      const output = attachments?.length
        ? {
            type: "content",
            value: [...(value ? partsOf(value) : []), ...attachments.map((file) => resultFile(file, version))],
          }
        : { type: isError ? "error-text" : "text", value };
      return { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] };
    }
  }
}

function assistantParts(message: AssistantMessage, owner: Owner): object[] {
  const calls = (message.toolCalls ?? []).map(({ id, name, arguments: text }) => ({
    type: "tool-call",
    toolCallId: id,
    toolName: name,
    input: argumentsObject(text),
  }));
  const { parts, answer } = stateOf<AiSdkState>(message, owner) ?? {};
  const texts = answer ? [answer] : (parts?.filter(isAnswer).map((part) => part.text ?? "") ?? []);
  if (parts && isUnedited(message, texts, parts.filter((part) => part.type === "tool-call").length)) {
    return parts.map((part) => (part.type === "tool-call" ? { ...part, ...calls.shift() } : part));
  }
  return message.content.trim() ? [{ type: "text", text: message.content }, ...calls] : calls;
}

function resultFile(file: Attachment, version: string): JsonObject {
  const part = userPart(file, version);
  if (version === "v4") return part;
  return { ...part, type: version === "v2" ? "media" : file.type === "image" ? "image-data" : "file-data" };
}

function userPart(part: Part, version: string): JsonObject {
  if (part.type === "text") return { type: "text", text: part.text };
  const file = inlined(part);
  const isTagged = version === "v4";
  if ("url" in file) {
    const url = new URL(file.url);
    // Google refuses `image/*`. The others don't read the type of a URL.
    const extension = IMAGE_EXTENSION.exec(url.pathname)?.[1]?.toLowerCase() ?? "jpeg";
    const mediaType = file.type === "pdf" ? "application/pdf" : `image/${extension}`;
    return { type: "file", mediaType, data: isTagged ? { type: "url", url } : url };
  }
  return { type: "file", mediaType: file.mediaType, data: isTagged ? { type: "data", data: file.data } : file.data };
}
