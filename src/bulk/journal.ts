// A journal on disk. It is only ever added to, and only the places of its entries are held in memory.
import {
  closeSync,
  createReadStream,
  fsync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { lock } from "proper-lockfile";
import type { CallState } from "../call/job.js";
import { FIRST_STATE } from "../call/steps.js";
import { parsed } from "../codec/decode/json-text.js";
import { messageOf, SetupError } from "../core/errors.js";
import { readFormat } from "../core/stored-format.js";
import { type CallEntry, type Entry, HEADER, isEntry, type SubmissionEntry } from "./journal-format.js";
import { shortKeyOf } from "./key.js";

/** The holder renews its lock each second. Another process waits long enough to see a killed one's go stale. */
const LOCKING = { stale: 3000, update: 1000, retries: { retries: 45, factor: 1, minTimeout: 100 } };

/** What is written survives the process at once, and a power cut after this long. */
const SYNC_MS = 1000;

const NEWLINE = 10;
const HEADER_LINE = `${JSON.stringify(HEADER)}\n`;

export interface Submission extends SubmissionEntry {
  /** Absent if the process ended before the provider answered, and `null` if no batch was made. */
  batch?: string | null;
  isMissing?: boolean;
}

export class Journal {
  /** Whether an earlier run got an answer. */
  hasResults = false;
  /** By a request's id, the last submission that an earlier run put it in. */
  readonly submitted = new Map<string, Submission>();
  private readonly submissions = new Map<string, Submission>();
  /** For each key, the number of its last line, and that of its last step since any result. */
  private readonly lines = new Map<string, number>();
  private readonly stepLines = new Map<string, number>();
  /** The short keys whose entries a full key has taken over. */
  private readonly upgraded = new Set<string>();
  /** Where each line starts, and then where the last one ends. */
  private readonly starts = [0];
  private size = 0;
  /** The lines that wait for one write. */
  private waiting = "";
  private writing: Promise<void> | undefined;
  private syncing: Promise<void> | undefined;
  private syncedAt = performance.now();
  private isClosed = false;

  private constructor(
    readonly path: string,
    private readonly descriptor: number,
    private readonly release: () => Promise<void>,
    private readonly onError: (error: SetupError) => void,
  ) {}

  static async open(file: string | URL, onError: (error: SetupError) => void): Promise<Journal> {
    const path = typeof file === "string" ? resolve(file) : fileURLToPath(file);
    const inUse = (): SetupError =>
      new SetupError(`The journal ${path} is in use by another job. Wait for that to end, or give this one its own.`);
    let descriptor: number | undefined;
    let release: (() => Promise<void>) | undefined;
    try {
      mkdirSync(dirname(path), { recursive: true });
      descriptor = openSync(path, "a+");
      release = await lock(realpathSync(path), { ...LOCKING, onCompromised: () => onError(inUse()) });
      const journal = new Journal(path, descriptor, release, onError);
      await journal.load();
      return journal;
    } catch (cause) {
      if (descriptor !== undefined) closeSync(descriptor);
      await release?.();
      if (Object(cause).code === "ELOCKED") throw inUse();
      throw new SetupError(`The journal ${path} cannot be opened: ${messageOf(cause)}.`, { cause });
    }
  }

  /** The key that earlier runs knew a call by. An entry with a short key belongs to the first full key that uses it. */
  storedKey(key: string): string {
    return this.hasShortKey(key) && !this.upgraded.has(shortKeyOf(key)) ? shortKeyOf(key) : key;
  }

  hasShortKey(key: string): boolean {
    const short = shortKeyOf(key);
    return this.lines.has(short) || this.submitted.has(`${short}-0`);
  }

  /** The last entry that an earlier run wrote for a call. */
  find(key: string): CallEntry | undefined {
    return this.read(this.lines.get(key));
  }

  /** Where a call that has no result goes on from. */
  stateOf(key: string): CallState {
    const entry = this.read(this.stepLines.get(key));
    return entry?.type === "step" ? entry.state : FIRST_STATE;
  }

  private read(line: number | undefined): CallEntry | undefined {
    if (line === undefined) return undefined;
    const start = this.starts[line] as number;
    const bytes = Buffer.allocUnsafe((this.starts[line + 1] as number) - start);
    readSync(this.descriptor, bytes, 0, bytes.length, start);
    return JSON.parse(bytes.toString());
  }

  /** Gives whether it was written. If not, the job is told to stop, and the file is as it was. */
  add(entry: Entry): boolean {
    this.waiting += `${JSON.stringify(entry)}\n`;
    return this.flush();
  }

  /** Calls that end together, as those of a batch do, share a write. It waits only for code that is ready to run. */
  addWithOthers(entry: Entry): Promise<void> {
    this.waiting += `${JSON.stringify(entry)}\n`;
    this.writing ??= Promise.resolve().then(() => {
      this.writing = undefined;
      this.flush();
    });
    return this.writing;
  }

  private flush(): boolean {
    const lines = this.waiting;
    this.waiting = "";
    if (this.isClosed || !lines) return false;
    try {
      this.write(lines);
    } catch (cause) {
      this.cannotWrite(cause);
      return false;
    }
    if (!this.syncing && performance.now() - this.syncedAt > SYNC_MS) void this.sync();
    return true;
  }

  sync(): Promise<void> {
    const syncing = Promise.resolve(this.syncing)
      .then(() => promisify(fsync)(this.descriptor))
      .catch((cause) => this.cannotWrite(cause))
      .finally(() => {
        if (this.syncing === syncing) this.syncing = undefined;
        this.syncedAt = performance.now();
      });
    this.syncing = syncing;
    return syncing;
  }

  async close(): Promise<void> {
    this.flush();
    this.isClosed = true;
    await this.sync();
    closeSync(this.descriptor);
    // It fails only if another process has taken the lock, which has been reported.
    await this.release().catch(() => {});
  }

  private cannotWrite(cause: unknown): void {
    const why = Object(cause).code === "ENOSPC" ? "the disk is full" : messageOf(cause);
    const advice = "What it holds is safe. Fix that, and run the job again.";
    this.onError(new SetupError(`The journal ${this.path} cannot be written: ${why}. ${advice}`, { cause }));
  }

  private write(lines: string): void {
    const bytes = Buffer.from(lines);
    try {
      writeFileSync(this.descriptor, bytes);
    } catch (error) {
      ftruncateSync(this.descriptor, this.size);
      throw error;
    }
    this.size += bytes.length;
  }

  private async load(): Promise<void> {
    let pieces: Buffer[] = [];
    for await (const chunk of createReadStream(this.path, { highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        const piece = chunk.subarray(start, end + 1);
        this.take(pieces.length > 0 ? Buffer.concat([...pieces, piece]) : piece);
        [pieces, start] = [[], end + 1];
      }
      pieces.push(chunk.subarray(start));
    }
    // A last line with no end is a write that was cut off, unless the file is no journal at all.
    const last = Buffer.concat(pieces);
    if (this.size === 0 && !HEADER_LINE.startsWith(last.toString())) this.take(last);
    if (last.length > 0) ftruncateSync(this.descriptor, this.size);
    if (this.size === 0) this.write(HEADER_LINE);
  }

  private take(bytes: Buffer): void {
    const number = this.starts.length - 1;
    this.size += bytes.length;
    this.starts.push(this.size);
    const text = bytes.toString().trim();
    const entry = parsed(text)?.json;
    if (number === 0) {
      readFormat(text, HEADER, (why) => {
        throw new Error(`it is another kind of file, as ${why}`);
      });
    } else if (!isEntry(entry)) {
      if (text) throw new Error(`line ${number + 1} is damaged. Delete that line, and its call is made again`);
    } else if (entry.type === "submission") {
      this.submissions.set(entry.token, entry);
      for (const id of entry.requests) this.submitted.set(id, entry);
    } else if (entry.type === "batch") {
      Object.assign(this.submissions.get(entry.token) ?? {}, { batch: entry.batch, isMissing: entry.isMissing });
    } else {
      const { key, type } = entry;
      if (key !== shortKeyOf(key) && this.hasShortKey(key)) this.upgraded.add(shortKeyOf(key));
      this.lines.set(key, number);
      if (type === "step") this.stepLines.set(key, number);
      if (type === "result") this.stepLines.delete(key);
      this.hasResults ||= type === "result";
    }
  }
}
