import type { ModelRequest } from "../../core/model.js";
import { quotedIn } from "../../schema/quoted.js";
import { withProviderOptions } from "../shared/body.js";

/**
 * For a result with a `Quote`, gives llama.cpp's server a grammar in place of the schema. It takes none beside tools.
 * A grammar binds from the first token, so there is none for a model that must reason first.
 */
export function withQuoteGrammar(request: ModelRequest): ModelRequest {
  const { messages, format, tools, reasoning = "none", providerOptions } = request;
  const quoted = format && tools.length === 0 && reasoning === "none" && quotedIn(format.parameters);
  if (!quoted) return request;
  const fields = { grammar: quoted.grammarOf(format.parameters), chat_template_kwargs: { enable_thinking: false } };
  return {
    ...request,
    messages: quoted.inTextOrder(messages, format.parameters),
    format: undefined,
    providerOptions: withProviderOptions(fields, providerOptions),
  };
}
