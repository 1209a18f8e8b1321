export type { Case, CaseOf } from "../call/case.js";
export { type Comparison, compare, type FieldChange } from "../evals/compare.js";
export { describeComparison, describeReport } from "../evals/describe.js";
export { type EvaluateOptions, evaluate } from "../evals/evaluate.js";
export { type Embed, type NearestOptions, nearest } from "../evals/nearest.js";
export type { CaseResult, CaseRun, FieldResult, Report } from "../evals/report.js";
export type { Difference } from "../evals/score.js";
export { type TuneOptions, type TunePlan, type TuneResult, tune } from "../evals/tune.js";
export { tuned } from "../evals/tuning-file.js";
