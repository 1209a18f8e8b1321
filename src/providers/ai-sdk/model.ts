import { withOptionalSignal } from "../../core/abort.js";
import { messageOf, SetupError } from "../../core/errors.js";
import { isObject, type JsonObject } from "../../core/json.js";
import type { Capabilities, Model, ModelRequest } from "../../core/model.js";
import { SUGGESTED_GEMINI_MODEL } from "../../core/model-names.js";
import { openaiDialect } from "../../schema/openai.js";
import { adaptToClaude, claudeCapabilities } from "../anthropic/claude.js";
import { refuseCutPrompt } from "../ollama/cut-prompt.js";
import { describeErrorBody, providerError } from "../shared/failure.js";
import { claudeTraits } from "../shared/model-traits.js";
import { compressionOff } from "../shared/openrouter.js";
import { type ModelOptions, splitOptions, withDefaults } from "../shared/options.js";
import { withPortablePatterns } from "../shared/patterns.js";
import { type Sender, sendWithRetries } from "../shared/retry.js";
import { wellFormed } from "../shared/well-formed.js";
import { adaptToXai } from "../shared/xai-schema.js";
import { AiSdkReader } from "./reader.js";
import { callOptions } from "./request.js";
import { send } from "./send.js";
import type { AiSdkModel } from "./specification.js";

export interface AiSdkOptions extends ModelOptions {
  /** How often a request is sent again after a failure that the provider calls retryable. Default: 2. */
  maxRetries?: number;
  /** How long to wait for a response, and then for each part of a stream, in milliseconds. Default: 10 minutes. */
  timeout?: number;
}

/** Any language model of the AI SDK, such as one that `google(name)` gives. */
export function fromAiSdk(model: AiSdkModel, options: AiSdkOptions = {}): Model {
  if (!["v2", "v3", "v4"].includes(model?.specificationVersion) || typeof model.doGenerate !== "function") {
    throw new SetupError(
      `fromAiSdk takes a language model of AI SDK 5 or later, such as google("${SUGGESTED_GEMINI_MODEL}"), not a name or a provider.`,
    );
  }
  const owner = { provider: model.provider, name: model.modelId };
  const [capabilities, { maxRetries = 2, timeout = 600_000 }] = splitOptions(options, guessCapabilities(model));
  const adapted: Model = {
    ...owner,
    ...capabilities,
    providerOptions: options.providerOptions,
    generate: (given, onDelta) =>
      withOptionalSignal(given.signal, async (signal) => {
        const portable = withPortablePatterns(withoutCompression(model, withDefaults(given, options)));
        const request = owner.provider.startsWith("xai.") ? adaptToXai(portable) : portable;
        const call = wellFormed(
          callOptions(owner, model.specificationVersion, request, Boolean(capabilities.hidesSchema)),
        );
        const sender: Sender = {
          maxRetries,
          async send(reply) {
            const reader = new AiSdkReader(reply, owner, request);
            await send(model, call, reader, { stream: onDelta !== undefined, timeout, signal });
            const finished = reader.finish();
            if (/ollama/i.test(owner.provider)) await refuseCutPrompt(reply);
            return finished;
          },
          async explain(error) {
            if (/^AI_Load(APIKey|Setting)Error$/.test(Object(error).name)) throw new SetupError(messageOf(error));
            const secrets = { holders: [], sentHeaders: await headersOf(model) };
            return providerError(withBody(error), { provider: owner.provider, secrets });
          },
        };
        return await sendWithRetries(sender, request, onDelta, signal);
      }),
  };
  return owner.name.includes("claude") ? adaptToClaude(adapted, options) : adapted;
}

/** The `plugins` of a call replace those in the settings of OpenRouter's provider, so they are read too. */
function withoutCompression(model: AiSdkModel, request: ModelRequest): ModelRequest {
  if (!/^openrouter\b/.test(model.provider)) return request;
  const { config, settings } = Object(model);
  const given = request.providerOptions?.openrouter as JsonObject | undefined;
  const off = compressionOff({ ...settings, ...config?.extraBody, ...settings?.extraBody, ...given });
  return { ...request, providerOptions: { ...request.providerOptions, openrouter: { ...given, ...off } } };
}

function guessCapabilities({ provider, modelId }: AiSdkModel): Capabilities {
  if (modelId.includes("claude")) return claudeCapabilities(claudeTraits(modelId));
  // Some providers drop a schema with only a warning.
  const isUnknown = !/^(openai|azure)\./.test(provider);
  return { mode: "native", dialect: openaiDialect, hidesSchema: isUnknown, formatExcludesTools: isUnknown };
}

/** A provider's error has no code, and of a body whose shape it doesn't know it says only "Bad Request" or the like. */
function withBody(error: unknown): unknown {
  if (!isObject(error) || typeof error.responseBody !== "string" || error.cause) return error;
  const { message, code, type, failed_generation } = describeErrorBody(error.responseBody);
  const { statusCode, isRetryable, responseBody } = error;
  const said = error.data ? messageOf(error) : `${messageOf(error)}: ${message}`;
  return Object.assign(new Error(said), { statusCode, isRetryable, responseBody, code, type, failed_generation });
}

/** The specification doesn't show a model's key, but the AI SDK's own providers all keep it here. */
async function headersOf(model: AiSdkModel): Promise<unknown> {
  const headers = (model as { config?: JsonObject }).config?.headers;
  try {
    return await (typeof headers === "function" ? headers() : headers);
  } catch {
    return undefined;
  }
}
