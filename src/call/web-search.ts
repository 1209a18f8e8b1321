import { SetupError } from "../core/errors.js";
import type { WebSearchOptions } from "../core/model.js";
import type { Tool } from "../tools/tool.js";
import { withFallbacks } from "./choose-model.js";
import { toTool } from "./make-tool.js";

/** A tool that the provider runs, on `openai` and `anthropic` models. The pages that it leads to are the call's `sources`. */
export function webSearch(options: WebSearchOptions = {}): Tool {
  const search = checkOptions(options);
  // Bulk journals tell one search from another by its description. No provider is sent it.
  const description = `Searches the web, with ${JSON.stringify(search)}.`;
  const described = { name: "web_search", description, parameters: { type: "object" } } as const;
  return toTool({
    input: { ...described, wrapped: false, decode: () => ({}), encode: () => ({}) },
    toArguments: () => [],
    fn() {
      throw new Error("web_search is run by the model's provider, and cannot be called as a function.");
    },
    forProvider(model) {
      const lacking = withFallbacks(model).find(({ canSearch }) => !canSearch);
      if (!lacking) return { ...described, strict: false, search };
      throw new SetupError(
        `webSearch() needs a model from openai() or anthropic(), and is not on Bedrock. ${lacking.provider}:${lacking.name} cannot search.`,
      );
    },
  });
}

/** A limit that is misspelt or empty would otherwise be no limit. */
function checkOptions({ maxUses, allowedDomains, userLocation, ...others }: WebSearchOptions): WebSearchOptions {
  const [unknown] = Object.keys(others);
  if (unknown)
    throw new SetupError(`webSearch has no option "${unknown}". It has maxUses, allowedDomains and userLocation.`);
  if (maxUses !== undefined && !(Number.isInteger(maxUses) && maxUses > 0))
    throw new SetupError(`maxUses must be a whole number above 0, and is ${maxUses}.`);
  if (allowedDomains !== undefined && !(Array.isArray(allowedDomains) && allowedDomains.length > 0))
    throw new SetupError('allowedDomains must be a list of at least one domain, such as ["example.com"].');
  return structuredClone({ maxUses, allowedDomains, userLocation });
}
