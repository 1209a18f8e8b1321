import type { Model } from "../../core/model.js";
import { httpModel } from "../http/model.js";
import { connectOpenAI, type OpenAIOptions } from "../http/openai-client.js";
import { splitOptions } from "../shared/options.js";
import type { Preset } from "./preset.js";
import { ChatReader } from "./reader.js";
import { chatRequest } from "./request.js";

export function chatModel(name: string, options: OpenAIOptions, preset: Preset): Model {
  const [capabilities, clientOptions] = splitOptions(options, preset);
  return httpModel(name, capabilities, options, {
    service: preset,
    path: "/chat/completions",
    connect: () => connectOpenAI(preset, clientOptions),
    resource: (client) => client.chat.completions,
    body: (request, isStreamed) => chatRequest(name, preset, preset.adjustRequest?.(request) ?? request, isStreamed),
    reader: (reply, request) => new ChatReader(reply, name, preset, request),
    advice: preset.advice,
  });
}
