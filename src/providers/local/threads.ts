// llama.cpp's threads wait for each other by spinning, hundreds of times a token. If one of them shares its core with
// another program, all stall. So each step gets only as many threads as there are free cores.
import { readFileSync } from "node:fs";
import { cpus, getPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Llama } from "./library.js";

/** The system counts CPU time in ticks of about 10 ms, so a measurement needs several. */
const WINDOW_MS = { least: 50, usual: 200 };
/** Other programs may use this much of a core before it counts as theirs. */
const TOLERATED_LOAD = 0.4;

/** Milliseconds so far: on the clock, and of other programs' work on the cores that this process may use. */
export interface CpuTimes {
  now: number;
  others: number;
  cores: number;
}

export class Threads {
  private readonly most: number;
  private last: CpuTimes;

  constructor(
    private readonly llama: Pick<Llama, "maxThreads">,
    private readonly measure: () => CpuTimes = cpuTimes,
  ) {
    this.most = llama.maxThreads;
    this.last = measure();
  }

  /** After a pause, the average since the last step says little, so the load is measured afresh. */
  async adjust(isAfterPause: boolean): Promise<void> {
    const elapsed = performance.now() - this.last.now;
    if (this.most <= 1 || elapsed < WINDOW_MS.usual) return;
    if (isAfterPause && elapsed > 2 * WINDOW_MS.usual) {
      this.last = this.measure();
      await sleep(WINDOW_MS.least);
    }
    const [before, after] = [this.last, this.measure()];
    this.last = after;
    const free = after.cores - (after.others - before.others) / (after.now - before.now);
    const threads = Math.max(1, Math.min(this.most, Math.floor(free + TOLERATED_LOAD)));
    // A context keeps its threads until a timer of the library has run.
    if (threads > this.llama.maxThreads) await sleep(1);
    this.llama.maxThreads = threads;
  }
}

function cpuTimes(): CpuTimes {
  const mask = allowedCores();
  const cores = cpus().filter((_, index) => (mask >> BigInt(index)) & 1n);
  // Programs of low priority give way, unless this is one too.
  const niceWeight = getPriority() > 0 ? 1 : 0;
  const busy = cores.reduce((sum, { times }) => sum + times.user + times.sys + times.nice * niceWeight, 0);
  const { user, system } = process.cpuUsage();
  return { now: performance.now(), others: busy - (user + system) / 1000, cores: cores.length || Infinity };
}

/** A bit for each core. On Linux, a container or `taskset` can leave some out. */
function allowedCores(): bigint {
  try {
    const [, mask = ""] = /^Cpus_allowed:\s*(\S+)/m.exec(readFileSync("/proc/self/status", "utf8")) ?? [];
    return BigInt(`0x${mask.replaceAll(",", "")}`);
  } catch {
    return -1n;
  }
}
