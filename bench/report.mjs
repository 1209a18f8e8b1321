// How a row's measurements are put into words.
import { CAP_SECONDS } from "./measure.mjs";

export const round = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });

export const atMost = (what, figure, limit, unit = "×") => ({
  what,
  figure,
  unit,
  wanted: `at most ${limit}${unit}`,
  isMet: figure <= limit,
});

export const atLeast = (what, figure, limit) => ({
  what,
  figure,
  unit: "×",
  wanted: `at least ${limit}×`,
  isMet: figure >= limit,
});

export const ratio = (results, over, under) => results[over].figure / results[under].figure;

function table(rows) {
  const lines = [rows[0], rows[0].map(() => "---"), ...rows.slice(1)];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function cell(results, name) {
  if (!(name in results)) return "";
  if (!results[name]) return `over ${CAP_SECONDS} s`;
  const { figure, partials, cpu, samples } = results[name];
  const note = partials === undefined ? cpu && round(cpu) : partials.toLocaleString("en");
  return `${round(figure)}${note ? ` (${note})` : ""}${samples === 1 ? "¹" : ""}`;
}

/** `lines` has the results of each contender under the line's name. */
export function figures(heading, lines) {
  const names = [...new Set(Object.values(lines).flatMap(Object.keys))];
  const rows = Object.entries(lines).map(([line, results]) => [line, ...names.map((name) => cell(results, name))]);
  return table([[heading, ...names], ...rows]);
}

export function verdicts(targets) {
  const rows = targets.map(({ what, figure, unit, wanted, isMet }) => [
    what,
    wanted,
    round(figure) + unit,
    isMet ? "met" : "**missed**",
  ]);
  return table([["Work", "Target", "Measured", ""], ...rows]);
}
