// All that declaim knows of a model by its name. A name newer than any here gets its family's newest rules.
import type { ModelRequest, Reasoning } from "../../core/model.js";

export interface ModelTraits {
  /** Its words for the reasoning levels none, low, medium and high. Empty if it refuses them all. Default: those four. */
  efforts?: readonly string[];
  /** It refuses `max_tokens`, and `temperature` unless its effort is `none`. */
  isOpenAIReasoner?: boolean;
  refusesEncryptedReasoning?: boolean;
  /** Chat Completions takes its tools only at the effort `none`. */
  chatToolsExcludeReasoning?: boolean;
  /** It caches the fixed start of a prompt only if that is marked, and charges for what it writes to the cache. */
  takesCacheBreakpoints?: boolean;
  /** Its chat template wants one system message at most, and no two user messages in a row. */
  hasStrictTemplate?: boolean;
  /** Its reasoning can be switched off, though it has no levels. */
  switchesReasoning?: boolean;
  /** Its reply always opens with reasoning, for which a grammar would leave no room. */
  reasonsBeforeAnswer?: boolean;
  /** A Gemini model that needs no thought signatures. */
  predatesSignatures?: boolean;
}

const FROM_LOW = ["low", "low", "medium", "high"];
const GPT_5_4 = { isOpenAIReasoner: true, chatToolsExcludeReasoning: true };
const GPT_5_6 = { ...GPT_5_4, takesCacheBreakpoints: true };

/** The first row that matches holds. */
const MODELS: readonly (readonly [RegExp, ModelTraits])[] = [
  [/^(gpt-[34]|chatgpt-|gpt-5-chat)/, { efforts: [], refusesEncryptedReasoning: true }],
  [/^gpt-\d.*-chat/, { efforts: [] }],
  [/^gpt-5-pro/, { isOpenAIReasoner: true, efforts: ["high", "high", "high", "high"] }],
  [/^gpt-\d.*-pro/, { isOpenAIReasoner: true, efforts: ["medium", "medium", "medium", "high"] }],
  [/^(o\d|gpt-5(\.2)?-codex)/, { isOpenAIReasoner: true, efforts: FROM_LOW }],
  [/^gpt-5(-|$)/, { isOpenAIReasoner: true, efforts: ["minimal", "low", "medium", "high"] }],
  [/^gpt-5\.[1-3]\b/, { isOpenAIReasoner: true }],
  [/^gpt-5\.[45]\b/, GPT_5_4],
  [/^gpt-(5\.6|6-sol|6(\.1)?-(luna|terra))/, GPT_5_6],
  [/^gpt-\d/, { ...GPT_5_6, efforts: FROM_LOW }],
  [/gpt-oss/i, { efforts: FROM_LOW, reasonsBeforeAnswer: true }],

  [/gemini-(1\.|2\.0)/, { efforts: [], predatesSignatures: true }],
  [/gemini-2\.5-flash/, { predatesSignatures: true }],
  [/gemini-2\./, { efforts: FROM_LOW, predatesSignatures: true }],
  [/gemini/, { efforts: FROM_LOW }],

  [/^grok-3-mini/, { efforts: ["low", "low", "high", "high"] }],
  [/^grok-([23]|code|4(?!\.[3-9]))|non-reasoning/, { efforts: [] }],
  [/^grok-4\.3/, {}],
  [/^grok/, { efforts: FROM_LOW }],

  [/^mistral-(small|medium)/, { efforts: ["none", "high", "high", "high"], hasStrictTemplate: true }],
  [/stral|mixtral/i, { efforts: [], hasStrictTemplate: true }],
  [/qwen3/i, { hasStrictTemplate: true, switchesReasoning: true }],
  [/qwen|qwq|gemma/i, { hasStrictTemplate: true }],
];

/** A prefix such as `ft:` or `openai/` is no part of the name. */
export function modelTraits(name: string): ModelTraits {
  const bare = name.replace(/^ft:|^.*\//, "");
  return MODELS.find(([pattern]) => pattern.test(bare))?.[1] ?? {};
}

/** The model's word for the nearest level that it has. */
export function effortOf({ efforts }: ModelTraits, wanted: Reasoning | undefined): string | undefined {
  return efforts && wanted ? efforts[["none", "low", "medium", "high"].indexOf(wanted)] : wanted;
}

/** The `prompt_cache_options` that stop a model from writing to its cache, at a higher price, when nobody asked. */
export function cacheOptions(traits: ModelTraits, request: ModelRequest): { mode: "explicit" } | undefined {
  if (!traits.takesCacheBreakpoints || request.cache) return undefined;
  // A field such as `prompt_cache_key`, or the AI SDK's `promptCacheKey`, asks for the cache too.
  return /"prompt_?cache/i.test(JSON.stringify(request.providerOptions ?? {})) ? undefined : { mode: "explicit" };
}

export interface ClaudeTraits {
  /** It has structured outputs and strict tools. */
  enforcesSchemas: boolean;
  enforcesSchemasOnBedrock: boolean;
  /** It may skip any optional property, and not only one that is listed before a required one. */
  skipsAnyOptional: boolean;
  cannotForceTools: boolean;
  takesTemperature: boolean;
  /** How its thinking is set: not at all, by a budget of tokens, or by an effort. */
  thinking: "never" | "budget" | "effort";
  alwaysThinks: boolean;
  /** It can limit its thinking to notes between tool calls. */
  thinksBetweenTools: boolean;
  /** Its thinking is valid only after the same system text, tools and messages. */
  bindsThinking: boolean;
  defaultMaxTokens: number;
  /** Above this, a reply may take longer than a silent connection lasts, and the SDK asks for a stream. */
  maxUnstreamedTokens: number;
}

/** Claude's rules go by version, such as 4.5. A name that shows none is taken for the newest. */
export function claudeTraits(name: string): ClaudeTraits {
  const [, major, minor = "0"] = /claude-(?:[a-z]+-)?(\d+)(?:[-.](\d)(?!\d))?/.exec(name) ?? [];
  const version = major ? Number(`${major}.${minor}`) : Number.POSITIVE_INFINITY;
  const family = /opus|sonnet|haiku/.exec(name)?.[0];
  const is = (...models: string[]): boolean => models.includes(`${family} ${version}`);
  const isRecent = version >= (family ? 5.5 : 5.1);
  return {
    enforcesSchemas: version > 4,
    enforcesSchemasOnBedrock:
      is("opus 4.1", "opus 4.5", "opus 4.6", "sonnet 4.5") || (family !== undefined && version >= 5 && version <= 5.5),
    skipsAnyOptional: version > 5.5,
    // Asking for the call in the text is safe where this is unknown.
    cannotForceTools: isRecent && !is("haiku 5.5"),
    takesTemperature: version < 4.7,
    thinking: version < 3.7 ? "never" : version < 4.6 ? "budget" : "effort",
    alwaysThinks: version >= (family ? 5.5 : 5) && !is("haiku 5.5"),
    thinksBetweenTools: is("sonnet 5.5"),
    bindsThinking: isRecent,
    defaultMaxTokens: version < 3.5 ? 4096 : version < 3.7 ? 8192 : 16_384,
    maxUnstreamedTokens: is("opus 4", "opus 4.1") ? 8192 : 21_333,
  };
}
