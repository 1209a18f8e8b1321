// What the studio and the commands use of the run time. It is no export of the package, and may change.

export type { Budget } from "../call/budget.js";
export type { Case } from "../call/case.js";
export { chooseModel, withFallbacks } from "../call/choose-model.js";
export { compose, leavesOf } from "../call/compose.js";
export { configure } from "../call/configure.js";
export { converse } from "../call/converse.js";
export { withPendingTurns } from "../call/examples.js";
export { inspect } from "../call/inspect.js";
export type { Job, OpenCall } from "../call/job.js";
export { boundTo, jobFor } from "../call/job-for.js";
export type { Harness, Middleware, Options, Settings } from "../call/options.js";
export { outputFor } from "../call/output.js";
export { pauses } from "../call/pause.js";
export { lowerInTurn, prepare } from "../call/request.js";
export { resolveOptions } from "../call/resolve-options.js";
export { setDefaults, withSettings } from "../call/scope.js";
export { isStub, type Stub, stubOf } from "../call/stub.js";
export { Chat } from "../chat/chat.js";
export { decodeJson } from "../codec/decode/decode.js";
export { writeJson } from "../codec/decode/json-text.js";
export { encodeValue, NEUTRAL } from "../codec/encode/encode.js";
export { fieldName, Place } from "../codec/place.js";
export { type Assessed, assessorOf, plainDefinition } from "../confidence/assessed.js";
export { calibrateWith } from "../confidence/calibrate.js";
export type { Dialect, Lowered } from "../core/dialect.js";
export {
  ApprovalError,
  DeclaimError,
  describeIssues,
  messageOf,
  ParseError,
  ProviderError,
  SerializeError,
  SetupError,
} from "../core/errors.js";
export { SUGGESTED_OLLAMA_MODEL, SUGGESTED_OPENAI_MODEL } from "../core/model-names.js";
export type { AnyFunction, ItemStream, PartialStream, TextStream } from "../core/types.js";
export { openCache } from "../evals/cache.js";
export { requestsOfStage } from "../evals/confidence-figures.js";
export { describeCalibration } from "../evals/describe-calibration.js";
export { additionTo, asNextLine } from "../evals/files/add.js";
export { type Cell, Columns, type RawCase, type Row } from "../evals/files/columns.js";
export { csvReader, joinCells, MOST_LINES_ABOVE, toCell } from "../evals/files/csv.js";
export { type CasesFile, decodeValue, isSpreadsheet, readText, rowsOf, utf8Decoder } from "../evals/files/file.js";
export { jsonRow } from "../evals/files/jsonl.js";
export { checkReport } from "../evals/report.js";
export { readJsonFile } from "../evals/tuning-file.js";
export { type BoundContract, parseSettings } from "../function-schema/function-schema.js";
export { parseReply } from "../reply/parse.js";
export { dialectInEffect } from "../schema/dialects.js";
export { alternatives } from "../schema/keywords.js";
export { answerJson, type SourcedCase } from "../scoring/cases.js";
export { f1, sumTallies } from "../scoring/score.js";
export { partialStream } from "../stream/partials.js";
export { Exchanges } from "../testing/exchanges.js";
export { parseRecording, printRecording, recordedModel, recordedReply, recordedRequest } from "../testing/format.js";
export { scripted } from "../testing/scripted.js";
export type { Tool, ToolDefinition } from "../tools/tool.js";
export * from "./internal-browser.js";
