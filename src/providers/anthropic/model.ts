import type { Model } from "../../model.js";
import { anthropicDialect } from "../../schema/anthropic.js";
import { neutralDialect } from "../../schema/dialect.js";
import { lazily } from "../connection.js";
import { claudeEnforcesSchemas, claudeRefusesForcedTools } from "../model-families.js";
import { splitOptions } from "../options.js";
import { ReplyBuilder } from "../reply.js";
import { exchange } from "../transport.js";
import { type AnthropicOptions, connectAnthropic } from "./client.js";
import { MessagesReader } from "./reader.js";
import { messagesRequest } from "./request.js";

/** A Claude model, through the Messages API. The key is `ANTHROPIC_API_KEY`. */
export function anthropic(name: string, options: AnthropicOptions = {}): Model {
  const owner = { provider: "anthropic", name };
  const enforcesSchemas = claudeEnforcesSchemas(name);
  const [capabilities, clientOptions] = splitOptions(options, {
    mode: enforcesSchemas ? "native" : "tool",
    dialect: enforcesSchemas ? anthropicDialect : neutralDialect,
    cannotForceTools: claudeRefusesForcedTools(name),
  });
  const connect = lazily(() => connectAnthropic(clientOptions));
  return {
    ...owner,
    ...capabilities,
    async generate(request, onDelta) {
      const connection = connect();
      const body = messagesRequest(owner, request, onDelta !== undefined);
      const reader = new MessagesReader(new ReplyBuilder(request.maxLength, onDelta), owner);
      return await exchange(connection, connection.client.messages, body, reader, request.signal);
    },
  };
}
