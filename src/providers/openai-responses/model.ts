import type { Model } from "../../core/model.js";
import { fineTunedDialect, openaiDialect } from "../../schema/openai.js";
import { httpModel } from "../http/model.js";
import { connectOpenAI, type OpenAIOptions } from "../http/openai-client.js";
import { modelTraits } from "../shared/model-traits.js";
import { splitOptions } from "../shared/options.js";
import { ResponsesReader } from "./reader.js";
import { responsesRequest } from "./request.js";

/** A model of OpenAI's, through the Responses API. The key is `OPENAI_API_KEY`. Requests have `store: false`. */
export function openai(name: string, options: OpenAIOptions = {}): Model {
  const owner = { provider: "openai", name };
  const service = { provider: "openai", baseURL: "https://api.openai.com/v1", variables: "OPENAI" };
  const dialect = name.startsWith("ft:") ? fineTunedDialect : openaiDialect;
  const [capabilities, clientOptions] = splitOptions(options, { mode: "native", dialect, canSearch: true });
  const traits = modelTraits(name);
  return httpModel(name, capabilities, options, {
    service,
    path: "/responses",
    connect: () => connectOpenAI(service, clientOptions),
    resource: (client) => client.responses,
    body: (request, isStreamed) => responsesRequest(owner, traits, request, isStreamed),
    reader: (reply) => new ResponsesReader(reply, owner),
  });
}
