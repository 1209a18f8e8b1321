// The part of `internal.ts` that needs nothing of Node, for the studio's page.
export { asUnicodeEscape, findInJson, isRounded, readJson } from "../codec/decode/json-text.js";
export { formatPath } from "../codec/decode/walker.js";
export { Passages } from "../codec/quoted-text.js";
export { fromBase64, toBase64 } from "../core/base64.js";
export { groupBy } from "../core/group-by.js";
export { isObject, type Json, type JsonObject, type JsonSchema, setOwn } from "../core/json.js";
export type * from "../core/messages.js";
export type * from "../core/model.js";
export { sourcesOf } from "../core/sources.js";
export { addUsage, noUsage } from "../core/usage.js";
export { type Comparison, compare } from "../evals/compare.js";
export {
  caseName,
  comparisonNotes,
  confidenceLines,
  counted,
  describeChange,
  describeComparison,
  dollarsText,
  firstOf,
  fixed,
  percent,
  reportNotes,
  stageRows,
} from "../evals/describe.js";
export { type CaseResult, countCalls, describeShortfall, type Report, worstRun } from "../evals/report.js";
export { mediaTypeOf } from "../prompt/attachments.js";
export { PROVIDER_ENTRIES, parseModelName } from "../providers/names.js";
export { definitionName, describeKeyword, resolve } from "../schema/keywords.js";
