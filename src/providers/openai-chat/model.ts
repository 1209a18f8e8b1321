import type { Model } from "../../core/model.js";
import { readVariable } from "../http/endpoint.js";
import { httpModel } from "../http/model.js";
import { connectOpenAI, type OpenAIOptions } from "../http/openai-client.js";
import { compressionOff } from "../shared/openrouter.js";
import { splitOptions } from "../shared/options.js";
import type { Preset } from "./preset.js";
import { ChatReader } from "./reader.js";
import { chatRequest } from "./request.js";

export function chatModel(name: string, options: OpenAIOptions, preset: Preset): Model {
  const [capabilities, clientOptions] = splitOptions(options, preset);
  const isOpenRouter = (): boolean =>
    preset.provider === "openrouter" ||
    /\/\/(\w+\.)?openrouter\.ai\//.test(
      `${options.client?.baseURL ?? options.baseURL ?? readVariable(`${preset.variables}_BASE_URL`)}`,
    );
  return httpModel(name, capabilities, options, {
    service: preset,
    path: "/chat/completions",
    connect: () => connectOpenAI(preset, clientOptions),
    resource: (client) => client.chat.completions,
    body(request, isStreamed) {
      const body = chatRequest(name, preset, preset.adjustRequest?.(request) ?? request, isStreamed);
      return isOpenRouter() ? { ...body, ...compressionOff(body) } : body;
    },
    reader: (reply, request) => new ChatReader(reply, name, preset, request),
    advice: preset.advice,
  });
}
