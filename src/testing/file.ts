// A recording on disk, which several processes may share.
import {
  type BigIntStats,
  closeSync,
  existsSync,
  fdatasyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { lock } from "proper-lockfile";
import { messageOf, SetupError } from "../core/errors.js";
import type { ModelReply } from "../core/model.js";
import { Exchanges } from "./exchanges.js";
import {
  BEGINNING,
  ENDING,
  type Exchange,
  parseRecording,
  printAddition,
  printRecording,
  withoutTornEnd,
} from "./format.js";

/** A lock that a crash left behind is taken over after `stale` milliseconds. */
const LOCKING = { realpath: false, stale: 5000, retries: { retries: 1000, minTimeout: 5, maxTimeout: 50 } };

/** A file past this size is added to in place, as writing all of it for each exchange takes quadratic time. */
const LARGE_BYTES = 32_000;

/** Shorter values are placeholders, such as "ollama", which a prompt may well hold. */
const SHORTEST_KEY = 16;

interface Addition {
  exchange: Exchange;
  repeat: number;
  text: string;
}

const opened = new Map<string, RecordingFile>();

export class RecordingFile {
  exchanges = new Exchanges();
  private stamp = "";
  /** Where an exchange can be written in place: before the closing brackets, if the file is as this version prints it. */
  private end: number | undefined;
  /** Writers in this process queue, which is quicker than polling for the lock. */
  private lastWrite: Promise<unknown> = Promise.resolve();
  /** The additions that wait for the next write, and the replies that the file then holds for them. */
  private batch: { additions: Addition[]; replies: Promise<ModelReply[]> } | undefined;
  private cleaning: Promise<void> | undefined;

  private constructor(readonly path: string) {}

  /** Tests that share a file share one reading of it. */
  static open(path: string): RecordingFile {
    const file = opened.get(path) ?? new RecordingFile(path);
    opened.set(path, file);
    file.read();
    return file;
  }

  /**
   * Adds the reply to a request that came `repeat` times before, and gives the reply that the file now holds for it.
   * One that is there already is kept: other exchanges may follow from it.
   */
  async add(exchange: Exchange, repeat: number): Promise<ModelReply> {
    const text = printAddition(exchange);
    refuseKeys(text, this.path);
    this.batch ??= this.startBatch();
    const { additions, replies } = this.batch;
    const index = additions.push({ exchange, repeat, text }) - 1;
    return (await replies)[index] as ModelReply;
  }

  /** A lock and a flush cost more than all else in a call, so what comes while the lock is awaited shares them. */
  private startBatch(): NonNullable<RecordingFile["batch"]> {
    const additions: Addition[] = [];
    const close = (): void => {
      if (this.batch?.additions === additions) this.batch = undefined;
    };
    const replies = this.whileLocked(() => {
      close();
      return this.write(additions);
    });
    replies.catch(close);
    return { additions, replies };
  }

  private write(additions: readonly Addition[]): ModelReply[] {
    let added = "";
    const replies = additions.map(({ exchange, repeat, text }) => {
      const kept = this.exchanges.find(exchange)?.replies[repeat];
      if (kept) return kept;
      this.exchanges.add(exchange);
      added += text;
      return exchange.replies[0] as ModelReply;
    });
    if (added === "") return replies;
    // If the write fails, what is in memory is not the file.
    this.stamp = "";
    if (this.end === undefined || this.end < LARGE_BYTES) this.rewrite();
    else this.append(added, this.end);
    this.stamp = this.currentStamp();
    return replies;
  }

  /** Removes what a killed write left, and repairs the file's end. */
  cleanUp(): Promise<void> {
    const [folder, name] = [dirname(this.path), basename(this.path)];
    const drafts = (): string[] =>
      readdirSync(folder).filter(
        (one) => one.startsWith(name) && /^(\.[\da-f-]{36})?\.tmp$/.test(one.slice(name.length)),
      );
    const clean = async (): Promise<void> => {
      if (!existsSync(folder) || !(existsSync(`${this.path}.lock`) || drafts().length > 0)) return;
      await this.whileLocked(() => {
        for (const draft of drafts()) rmSync(join(folder, draft));
        if (this.end === undefined && existsSync(this.path)) this.rewrite();
      });
    };
    this.cleaning ??= clean().finally(() => {
      this.cleaning = undefined;
    });
    return this.cleaning;
  }

  private currentStamp(): string {
    const stats = statsOf(this.path);
    if (stats?.isDirectory()) throw new SetupError(`The recording ${this.path} is a folder. Name a file in it.`);
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : "none";
  }

  private read(): void {
    const stamp = this.currentStamp();
    if (stamp === this.stamp) return;
    const text = stamp === "none" ? printRecording([]) : readFileSync(this.path, "utf8");
    // A writer may be at work, or have been killed.
    const mayBeTorn = existsSync(`${this.path}.lock`) || this.currentStamp() !== stamp;
    this.exchanges = new Exchanges(parseRecording(mayBeTorn ? withoutTornEnd(text) : text, this.path));
    this.end = endOf(text);
    this.stamp = stamp;
  }

  /** A rename is atomic: a reader, or a crash, finds the old file or the new one. */
  private rewrite(): void {
    const text = printRecording(this.exchanges.all);
    writeFileSync(`${this.path}.tmp`, text, { flush: true });
    renameSync(`${this.path}.tmp`, this.path);
    this.end = endOf(text);
  }

  private append(addition: string, end: number): void {
    const bytes = Buffer.from(addition + ENDING);
    const descriptor = openSync(this.path, "r+");
    try {
      if (writeSync(descriptor, bytes, 0, bytes.length, end) < bytes.length) this.rewrite();
      else this.end = end + bytes.length - ENDING.length;
      fdatasyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }

  private whileLocked<T>(change: () => T): Promise<T> {
    const changed = this.lastWrite.then(async () => {
      mkdirSync(dirname(this.path), { recursive: true });
      const release = await lock(this.path, LOCKING);
      try {
        this.read();
        return change();
      } finally {
        await release();
      }
    });
    this.lastWrite = changed.catch(() => undefined);
    return changed;
  }
}

function statsOf(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false, bigint: true });
  } catch (cause) {
    const isInFile = (cause as NodeJS.ErrnoException).code === "ENOTDIR";
    const reason = isInFile ? "a part of its path is a file, and not a folder." : messageOf(cause);
    throw new SetupError(`The recording ${path} cannot be read: ${reason}`, { cause });
  }
}

function endOf(text: string): number | undefined {
  return text.startsWith(BEGINNING) && text.endsWith(`}${ENDING}`)
    ? Buffer.byteLength(text) - ENDING.length
    : undefined;
}

/** A model's own key never reaches a request, but a prompt or a tool's result can quote one. */
function refuseKeys(text: string, file: string): void {
  for (const name of Object.keys(process.env)) {
    const value = (/_(API_KEY|TOKEN)$/.test(name) && process.env[name]) || "";
    if (value.length >= SHORTEST_KEY && text.includes(value.trim())) {
      throw new SetupError(`An exchange holds the value of ${name}, so it was not written to ${file}.`);
    }
  }
}
