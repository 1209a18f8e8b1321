// Reports and comparisons, as text for a terminal or a log.
import type { Comparison } from "./compare.js";
import {
  type CaseResult,
  describeShortfall,
  type FieldResult,
  type Report,
  type StageResult,
  worstRun,
} from "./report.js";

const MOST_FAILURES = 10;
const MOST_DIFFERENCES = 6;
/** A table with more columns is wider than a terminal. */
const MOST_LABELS = 8;

/** Only a perfect score is shown as 1.00. */
export const fixed = (score: number): string => (score < 1 ? Math.min(score, 0.99) : score).toFixed(2);
const signed = (number: number): string => (number > 0 ? "+" : "") + fixed(number);
export const counted = (amount: number, noun: string): string =>
  `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

function shortened(text: string, length = 100): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ");
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

const shown = (value: unknown): string => (value === undefined ? "nothing" : shortened(JSON.stringify(value)));

export function table(rows: string[][]): string {
  const widths = rows[0]?.map((_, at) => Math.max(...rows.map((row) => row[at]?.length ?? 0))) ?? [];
  const padded = (cell: string, at: number): string => cell[at === 0 ? "padEnd" : "padStart"](widths[at] ?? 0);
  return rows.map((row) => `  ${row.map(padded).join("  ")}`).join("\n");
}

export function firstOf(lines: string[], most: number, indent: string): string[] {
  return lines.length > most ? [...lines.slice(0, most), `${indent}and ${lines.length - most} more`] : lines;
}

/** What a reader must know to judge a report's score. */
export function reportNotes(report: Report): string[] {
  const { cases, invalid, outages, reordered = 0, taught = 0 } = report;
  const outage = cases.flatMap(({ runs }) => runs).find((run) => run.score === null)?.error ?? "";
  const repeated = cases.filter(({ sameAs }) => sameAs !== undefined).length;
  const notes = [
    report.isIncomplete && `${describeShortfall(report)} They count as 0 here.`,
    invalid > 0 && `${counted(invalid, "call")} gave no valid answer, and scored 0.`,
    outages > 0 && `${counted(outages, "call")} failed at the provider, with no score: ${shortened(outage, 200)}`,
    reordered > 0 &&
      `${counted(reordered, "case")} differed only in the order of a list. To make order count, set "ordered".`,
    taught > 0 && `Left out: ${counted(taught, "case")} from which the tuned instructions were written.`,
    repeated > 0 && `${counted(repeated, "case")} repeated an earlier one, and counted as the same case.`,
  ];
  return notes.filter((note) => typeof note === "string");
}

/** To the cent, or to two digits of a smaller amount. */
export function dollarsText(dollars: number): string {
  const digits = dollars > 0 && dollars < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return dollars.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

/** To a tenth of a percent. Only nothing is 0%, and only all is 100%. */
export function percent(share: number): string {
  const shown = share > 0 && share < 1 ? Math.min(0.999, Math.max(0.001, share)) : share;
  return shown.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });
}

/** What a report says of an assessed stub. */
export function confidenceLines({ confidence }: Report): string[] {
  if (!confidence) return [];
  const { sure, maxError, auroc } = confidence;
  const { share, count, wrong, error = 0, interval: [low, high] = [0, 1] } = sure;
  const lines = [
    maxError === undefined && "Nothing is sure, as the stub has no calibration.",
    maxError !== undefined && count === 0 && "No answer is sure.",
    count > 0 &&
      `${percent(share)} are sure, and ${wrong} of those ${count.toLocaleString("en")} ${wrong === 1 ? "is" : "are"} wrong: ` +
        `${percent(error)} (95%: ${percent(low)} to ${percent(high)}). The promise is at most ${percent(maxError ?? 0)}.`,
    low > (maxError ?? 1) && "That is clearly more than promised. Calibrate or learn again, on cases like these.",
    auroc !== undefined &&
      `AUROC ${fixed(auroc)}: the chance that a right answer has more confidence than a wrong one.`,
  ];
  return lines.filter((line) => typeof line === "string");
}

/** The table of a cascade's stages, with its header. */
export function stageRows(stages: readonly StageResult[]): string[][] {
  const isPriced = stages.some(({ dollars }) => dollars);
  const rows = stages.map(({ stub, models, share, error, usage, dollars }, at) => [
    `${at + 1}. ${[stub, ...models].join(", ")}`,
    percent(share),
    error === undefined ? "-" : percent(error),
    ...[usage.inputTokens, usage.outputTokens].map((tokens) => tokens.toLocaleString("en")),
    dollars === undefined ? "-" : dollarsText(dollars),
  ]);
  const header = ["Stage", "Answered", "Wrong", "Tokens in", "Tokens out", "Cost"];
  return [header, ...rows].map((row) => (isPriced ? row : row.slice(0, -1)));
}

export function describeReport(report: Report): string {
  const { stub, score, interval, cases, usage, dollars, milliseconds } = report;
  const scored = cases.filter((one) => one.score !== null);
  const failed = scored.filter((one) => one.score !== 1).sort((a, b) => Number(a.score) - Number(b.score));
  const share = scored.length < cases.length ? `${scored.length.toLocaleString("en")} of ` : "";
  const [measure, right] = report.isAgreement ? ["agreement with the model ", "the same"] : ["", "right"];
  const summary = [
    `${stub}: ${measure}${fixed(score)} (95%: ${interval.map(fixed).join(" to ")}) on ${share}${counted(cases.length, "case")}, ${scored.length - failed.length} wholly ${right}`,
    ...confidenceLines(report),
    ...reportNotes(report),
    `${counted(usage.inputTokens, "token")} in, ${usage.outputTokens.toLocaleString("en")} out, ${dollars === undefined ? "" : `${dollarsText(dollars)}, `}${(milliseconds / 1000).toFixed(1)} s`,
  ];
  const fields = Object.entries(report.fields);
  const rows = fields.map(([name, one]) => [name, ...[one.score, one.precision, one.recall].map(fixed)]);
  return [
    summary.join("\n"),
    report.stages && table(stageRows(report.stages)),
    rows.length > 0 && table([["Field", "Score", "Precision", "Recall"], ...rows]),
    ...fields.map(([name, field]) => describeConfusion(name, field)),
    failed.length > 0 && ["Failed cases:", ...firstOf(failed.map(describeFailure), MOST_FAILURES, "  ")].join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function describeConfusion(name: string, { confusion = [], score }: FieldResult): string | undefined {
  if (confusion.length === 0 || score === 1) return undefined;
  const label = (value: unknown): string => (value === null ? "(none)" : shortened(String(value), 40));
  const labels = [...new Set(confusion.flatMap(({ expected, actual }) => [expected, actual]))].sort();
  if (labels.length > MOST_LABELS) {
    const mistakes = confusion.filter(({ expected, actual }) => expected !== actual).sort((a, b) => b.count - a.count);
    const lines = mistakes.map(({ expected, actual, count }) => `  ${count} × ${label(expected)} as ${label(actual)}`);
    return [`${name}, most often confused:`, ...firstOf(lines, MOST_FAILURES, "  ")].join("\n");
  }
  const rows = labels.map((row) => [
    label(row),
    ...labels.map((column) =>
      String(confusion.find((one) => one.expected === row && one.actual === column)?.count ?? "·"),
    ),
  ]);
  return `${name}, expected by row and given by column:\n${table([["", ...labels.map(label)], ...rows])}`;
}

function describeFailure(one: CaseResult): string {
  const { error, differences } = worstRun(one);
  const lines = differences.map(
    ({ path, expected, actual }) => `    ${shortened(path)}: expected ${shown(expected)}, got ${shown(actual)}`,
  );
  if (error !== undefined) lines.push(`    ${shortened(error, 200)}`);
  const head = `  ${fixed(Number(one.score))} ${shortened(caseName(one), 300)}: ${shortened(one.input, 400)}`;
  return [head, ...firstOf(lines, MOST_DIFFERENCES, "    ")].join("\n");
}

/** Its file and line, and its own id. A hash is shown only where there is neither. */
export function caseName({ id, argsHash, source }: CaseResult): string {
  if (source === undefined) return id;
  return id.split("#")[0] === argsHash ? source : `${source} (${id})`;
}

export function describeChange({ difference, interval, paired }: Comparison): string {
  return `${signed(difference)} (95%: ${interval.map(signed).join(" to ")}) on ${counted(paired, "case")}`;
}

/** What a reader must know to judge a verdict. */
export function comparisonNotes({ interval, unpaired, edited, fields }: Comparison): string[] {
  const dropped = fields.filter(({ isWorse }) => isWorse).map(({ name }) => name);
  const notes = [
    dropped.length > 0 && interval[1] >= 0 && `The verdict is for a clear drop in ${dropped.join(", ")}.`,
    unpaired > 0 && `Left out: ${counted(unpaired, "case")} with a score in only one of the runs.`,
    edited > 0 && `Left out: ${counted(edited, "case")} whose label or arguments were edited.`,
  ];
  return notes.filter((note) => typeof note === "string");
}

export function describeComparison(comparison: Comparison): string {
  const { verdict, reason, fields } = comparison;
  if (verdict === "none") return `No verdict. ${reason}`;
  const word = { better: "Better", worse: "Worse", unclear: "No clear change" }[verdict];
  const changes = fields.map(({ name, before, after }) => `  ${name}: ${fixed(before)} to ${fixed(after)}`);
  return [
    `${word}: ${describeChange(comparison)}`,
    ...comparisonNotes(comparison),
    ...firstOf(changes, MOST_FAILURES, "  "),
  ].join("\n");
}
