export type { tags } from "typia";
export { fallback } from "./call/choose-model.js";
export type { RunResult } from "./call/converse.js";
export { type Inspection, inspect } from "./call/inspect.js";
export { type MapOptions, type MapProgress, type MapResult, map } from "./call/map.js";
export { configure, run } from "./call/stub.js";
export { Chat, type ChatOptions } from "./chat/chat.js";
export type { SavedChat } from "./chat/saved.js";
export {
  AbortError,
  type Attempt,
  DeclaimError,
  type Issue,
  LimitError,
  ParseError,
  ProviderError,
  RefusalError,
  SerializeError,
  SetupError,
  StepLimitError,
  TruncatedError,
} from "./errors.js";
export { type FunctionSchema, schemaOf, type WireOptions } from "./function-schema.js";
export type { Json, JsonSchema } from "./json.js";
export type { Limits } from "./limits.js";
export type * from "./messages.js";
export type * from "./model.js";
export { type Options, setDefaults, withOptions } from "./options.js";
export { image, pdf } from "./prompt/attachments.js";
export { type Registration, registerType, type TypeCodec } from "./register.js";
export { anthropicDialect } from "./schema/anthropic.js";
export { type Dialect, type DialectName, neutralDialect } from "./schema/dialect.js";
export { llamacppDialect } from "./schema/llamacpp.js";
export { openaiDialect } from "./schema/openai.js";
export { stream } from "./stream/partials.js";
export { type Tool, tool } from "./tools/tool.js";
export type {
  CallOf,
  DeepPartial,
  ItemStream,
  OneOf,
  PartialStream,
  TextStream,
  ToolCall,
  ToolContext,
  Transcript,
} from "./types.js";
