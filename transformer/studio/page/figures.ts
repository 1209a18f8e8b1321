// Numbers, in words.
import { counted, dollarsText, fixed, type Usage } from "../../../src/entries/internal-browser.js";

export { counted, fixed };

export function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function timeLeft(seconds: number): string {
  return `about ${seconds < 100 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`} left`;
}

/** A provider that gives no counts leaves them at 0, which no real request has. */
export function isReported({ inputTokens, outputTokens }: Usage): boolean {
  return inputTokens + outputTokens > 0;
}

export function tokensText(usage: Usage): string {
  if (!isReported(usage)) return "no tokens reported";
  const parts = (counts: Record<string, number | undefined>): string => {
    const known = Object.entries(counts).flatMap(([what, count]) =>
      count ? `${count.toLocaleString("en")} ${what}` : [],
    );
    return known.length > 0 ? ` (${known.join(", ")})` : "";
  };
  const cached = parts({ cached: usage.cacheReadTokens, "written to the cache": usage.cacheWriteTokens });
  const reasoning = parts({ reasoning: usage.reasoningTokens });
  return `${counted(usage.inputTokens, "token")} in${cached}, ${usage.outputTokens.toLocaleString("en")} out${reasoning}`;
}

/** The sum, if every part of it is known. */
export function costText(...parts: (number | undefined)[]): string | undefined {
  const total = parts.reduce<number>((sum, part) => sum + (part ?? Number.NaN), 0);
  return parts.length > 0 && total >= 0 ? dollarsText(total) : undefined;
}

export function facts(...all: (string | false | undefined)[]): string {
  return all.filter(Boolean).join(" · ");
}
