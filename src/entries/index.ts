export type { tags } from "typia";
export type { Budget, BudgetRequest, Reservation } from "../call/budget.js";
export { tokenBudget } from "../call/budget-ledger.js";
export type { Case, CaseOf, Examples } from "../call/case.js";
export { fallback } from "../call/choose-model.js";
export { configure } from "../call/configure.js";
export { defineTool, type ToolSpecification } from "../call/define-tool.js";
export { type Inspection, inspect } from "../call/inspect.js";
export type { RunResult } from "../call/job.js";
export { tool } from "../call/make-tool.js";
export { type MapOptions, type MapProgress, type MapResult, map } from "../call/map.js";
export type { CallInfo, HistoryOptions, Middleware, Next, Options, ResponseInfo } from "../call/options.js";
export { setDefaults, withOptions } from "../call/scope.js";
export { run } from "../call/stub.js";
export { webSearch } from "../call/web-search.js";
export { Chat, type ChatEvents, type ChatOptions } from "../chat/chat.js";
export type { SavedChat } from "../chat/saved.js";
export { events } from "../chat/stub-events.js";
export { type Passage, type Quote, type QuotePosition, quotePositions } from "../codec/quoted-text.js";
export { type Registration, registerType, type TypeCodec } from "../codec/register.js";
export { type Dialect, type DialectName, neutralDialect } from "../core/dialect.js";
export {
  AbortError,
  ApprovalError,
  type Attempt,
  BudgetError,
  ContextLengthError,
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
} from "../core/errors.js";
export type { Json, JsonSchema } from "../core/json.js";
export type { Limits } from "../core/limits.js";
export type * from "../core/messages.js";
export type * from "../core/model.js";
export type {
  CallOf,
  DeepPartial,
  ItemStream,
  OneOf,
  PartialStream,
  StreamResponseInit,
  TextStream,
  ToolCall,
  ToolContext,
  Transcript,
} from "../core/types.js";
export {
  type FunctionSchema,
  type ParseOptions,
  schemaOf,
  type WireOptions,
} from "../function-schema/function-schema.js";
export {
  type AnyJsonSchema,
  type SchemaFromOptions,
  type StandardSchema,
  schemaFrom,
} from "../function-schema/schema-from.js";
export { image, pdf } from "../prompt/attachments.js";
export { anthropicDialect } from "../schema/anthropic.js";
export { llamacppDialect } from "../schema/llamacpp.js";
export { openaiDialect } from "../schema/openai.js";
export type { ChatEvent } from "../stream/events.js";
export { stream } from "../stream/partials.js";
export type { Tool, ToolOptions } from "../tools/tool.js";
