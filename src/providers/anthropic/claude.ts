// What Claude needs, whether through the Messages API, OpenRouter or the AI SDK.
import { neutralDialect } from "../../core/dialect.js";
import type { AssistantMessage } from "../../core/messages.js";
import type { Capabilities, Delta, Model, ModelReply, ModelRequest } from "../../core/model.js";
import { anthropicDialect } from "../../schema/anthropic.js";
import { type ClaudeTraits, claudeTraits } from "../shared/model-traits.js";
import { type ModelOptions, withDefaults } from "../shared/options.js";
import { mapSchemas } from "../shared/patterns.js";
import { guardOptionalProperties } from "./optional-properties.js";
import { keyRenamer, renameParameters, wireNames } from "./parameter-names.js";
import { dropStaleThinking, stamp } from "./stale-thinking.js";

/** For each tool, its parameters' names and what to write in their place. */
type Renames = Map<string, Map<string, string>>;

export function claudeCapabilities({ enforcesSchemas, cannotForceTools }: ClaudeTraits): Capabilities {
  return {
    mode: enforcesSchemas ? "native" : "tool",
    dialect: enforcesSchemas ? anthropicDialect : neutralDialect,
    cannotForceTools,
  };
}

/**
 * Rewrites each request as Claude needs it, and each reply back. Recordings hold the request from before this.
 * Without `isEnforced`, the host has no structured outputs, and no schema is sent as strict.
 */
export function adaptToClaude(model: Model, options: ModelOptions, isEnforced = true): Model {
  const traits = claudeTraits(model.name);
  const { wire } = model;
  const adapt = (given: ModelRequest) => {
    const schemas = isEnforced
      ? withGuardedOptionals(given, traits)
      : mapSchemas(given, (sent) => ({ ...sent, strict: false }));
    const { request, back } = withAcceptedNames(schemas);
    const { messages = request.messages, prefix } = traits.bindsThinking
      ? dropStaleThinking(withDefaults(request, options), model)
      : {};
    const restore = (reply: ModelReply): ModelReply => {
      if (prefix !== undefined) stamp(reply.message, model, prefix);
      return { ...reply, message: renameArguments(reply.message, back) };
    };
    return { request: { ...request, messages }, back, restore };
  };
  return {
    ...model,
    wire: wire && {
      ...wire,
      body: (given, isStreamed) => wire.body(adapt(given).request, isStreamed),
      read(response, given) {
        const { request, restore } = adapt(given);
        return restore(wire.read(response, request));
      },
    },
    async generate(given, onDelta) {
      const { request, back, restore } = adapt(given);
      return restore(await model.generate(request, onDelta && renameDeltas(onDelta, back)));
    },
  };
}

function withGuardedOptionals(request: ModelRequest, traits: ClaudeTraits): ModelRequest {
  const strict = [request.format, ...request.tools].flatMap((sent) => (sent?.strict ? [sent] : []));
  const guarded = guardOptionalProperties(
    strict.map((sent) => sent.parameters),
    traits.skipsAnyOptional,
  );
  return mapSchemas(request, (sent) => ({ ...sent, parameters: guarded[strict.indexOf(sent)] ?? sent.parameters }));
}

function withAcceptedNames(request: ModelRequest): { request: ModelRequest; back: Renames } {
  const forth: Renames = new Map();
  const back: Renames = new Map();
  const tools = request.tools.map((tool) => {
    const names = wireNames(tool.parameters);
    if (names.size === 0) return tool;
    forth.set(tool.name, names);
    back.set(tool.name, new Map([...names].map(([declared, sent]) => [sent, declared])));
    return { ...tool, parameters: renameParameters(tool.parameters, names) };
  });
  const messages = request.messages.map((message) =>
    message.role === "assistant" ? renameArguments(message, forth) : message,
  );
  return { request: { ...request, tools, messages }, back };
}

function renameArguments(message: AssistantMessage, renames: Renames): AssistantMessage {
  if (renames.size === 0 || !message.toolCalls) return message;
  const toolCalls = message.toolCalls.map((call) => {
    const names = renames.get(call.name);
    return names ? { ...call, arguments: keyRenamer(names)(call.arguments) } : call;
  });
  return { ...message, toolCalls };
}

function renameDeltas(onDelta: (delta: Delta) => void, renames: Renames): (delta: Delta) => void {
  const renamers: ((text: string) => string)[] = [];
  return (delta) => {
    const names = delta.type === "call" && renames.get(delta.name);
    if (!names) return onDelta(delta);
    const rename = renamers[delta.index] ?? keyRenamer(names);
    renamers[delta.index] = rename;
    onDelta({ ...delta, text: rename(delta.text) });
  };
}
