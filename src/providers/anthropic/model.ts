import type { Model } from "../../core/model.js";
import { httpModel } from "../http/model.js";
import { type ClaudeTraits, claudeTraits } from "../shared/model-traits.js";
import { splitOptions } from "../shared/options.js";
import { adaptToClaude, claudeCapabilities } from "./claude.js";
import { type AnthropicOptions, connectAnthropic, SERVICE } from "./client.js";
import { MessagesReader } from "./reader.js";
import { messagesRequest } from "./request.js";

/** A Claude model, through the Messages API. The key is `ANTHROPIC_API_KEY`. */
export function anthropic(name: string, options: AnthropicOptions = {}): Model {
  const owner = { provider: SERVICE.provider, name };
  const traits = claudeTraits(name);
  const canSearch = !(options.client && "awsRegion" in options.client);
  const [capabilities, clientOptions] = splitOptions(options, { ...claudeCapabilities(traits), canSearch });
  const model = httpModel(name, capabilities, options, {
    service: SERVICE,
    path: "/v1/messages",
    connect: () => connectAnthropic(clientOptions),
    resource: (client) => client.messages,
    body: (request, isStreamed) => messagesRequest(owner, traits, request, isStreamed),
    needsTimeout: true,
    needsStream: (body) => Number(body.max_tokens) > traits.maxUnstreamedTokens,
    reader: (reply, request) => new MessagesReader(reply, owner, request),
  });
  return adaptToClaude(model, options, hostEnforcesSchemas(options, traits));
}

/** Bedrock has structured outputs for some models. Vertex has them only where an organization has switched them on. */
function hostEnforcesSchemas({ client, mode, dialect }: AnthropicOptions, traits: ClaudeTraits): boolean {
  if (!client || mode === "native" || dialect) return true;
  return "awsRegion" in client ? traits.enforcesSchemasOnBedrock : !("projectId" in client);
}
