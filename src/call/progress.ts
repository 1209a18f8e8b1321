import type { Usage } from "../core/model.js";
import { addUsage, noUsage } from "../core/usage.js";

export interface BulkProgress {
  /** How many results have been given, failed and reused ones included. */
  done: number;
  failed: number;
  reused: number;
  /** Known from the start if the inputs have a length or a size, and otherwise once the last has been read. */
  total: number | undefined;
  /** Of this run alone. */
  usage: Usage;
  secondsLeft: number | undefined;
}

const DRAW_MS = 200;
const BAR_WIDTH = 20;

/** Counts a job's results, for its `onProgress` or for a bar on the terminal. */
export class Progress {
  total: number | undefined;
  private readonly counts = { done: 0, failed: 0, reused: 0 };
  private readonly usage = noUsage();
  /** Reused results take no time, and say nothing of the rate. */
  private startedAt = performance.now();
  private readonly timer: NodeJS.Timeout | undefined;
  private isDrawn = false;

  constructor(
    inputs: object,
    private readonly onProgress: ((progress: BulkProgress) => unknown) | undefined,
  ) {
    const { length, size = length } = inputs as { length?: unknown; size?: unknown };
    if (typeof size === "number") this.total = size;
    if (!onProgress && globalThis.process?.stderr?.isTTY) this.timer = setInterval(() => this.draw(), DRAW_MS).unref();
  }

  add(result: { ok: boolean; usage: Usage; isReused: boolean }, paid = result.usage): unknown {
    const { ok, isReused } = result;
    const { counts } = this;
    counts.done++;
    if (!ok) counts.failed++;
    if (!isReused) addUsage(this.usage, paid);
    else if (++counts.reused === counts.done) this.startedAt = performance.now();
    // The loop may print the result.
    if (this.isDrawn) this.write("");
    return this.onProgress?.(this.current());
  }

  close(): void {
    if (!this.timer) return;
    clearInterval(this.timer);
    this.draw();
    process.stderr.write("\n");
  }

  private current(): BulkProgress {
    const { counts, total } = this;
    const secondsEach = (performance.now() - this.startedAt) / 1000 / (counts.done - counts.reused);
    const secondsLeft =
      total === undefined || counts.done === counts.reused ? undefined : (total - counts.done) * secondsEach;
    return { ...counts, total, usage: { ...this.usage }, secondsLeft };
  }

  private draw(): void {
    this.write(describeProgress(this.current()).slice(0, (process.stderr.columns || 80) - 1));
  }

  private write(line: string): void {
    process.stderr.write(`\r\x1b[K${line}`);
    this.isDrawn = line !== "";
  }
}

export function describeProgress({ done, failed, total, usage, secondsLeft }: BulkProgress): string {
  const count = (number: number): string => number.toLocaleString("en");
  const filled = total ? Math.round((Math.min(done, total) / total) * BAR_WIDTH) : 0;
  const place = total
    ? `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${count(done)}/${count(total)}`
    : `${count(done)} done`;
  const tokens = (usage.inputTokens + usage.outputTokens).toLocaleString("en", { notation: "compact" });
  return [
    place,
    `${count(failed)} failed`,
    `${tokens} tokens`,
    ...(secondsLeft ? [`${duration(secondsLeft)} left`] : []),
  ].join(", ");
}

function duration(seconds: number): string {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
