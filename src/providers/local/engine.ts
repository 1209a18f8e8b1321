import { statSync } from "node:fs";
import { resolve } from "node:path";
import { inspect } from "node:util";
import { messageOf, SetupError } from "../../core/errors.js";
import { type DownloadOptions, download } from "./download.js";
import type { Llama, LlamaCpp } from "./library.js";
import { type Loaded, load, type MemoryOptions } from "./load.js";

export interface LoadOptions extends DownloadOptions, MemoryOptions {}

const ADDRESS = /^(hf|https?):/;
/** `owner/name` or `owner/name:quantization`. A mistyped `models/x.gguf` is not looked for on the network. */
const REPOSITORY = /^\w[\w.-]*\/[\w.-]+(?<!\.gguf)(:[\w.-]+)?$/i;

/** One model, which is loaded when a call needs it. */
export class Engine {
  private loaded: Loaded | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly running = new Set<Promise<unknown>>();

  constructor(private readonly load: (signal?: AbortSignal) => Promise<Loaded>) {}

  /** Starts a job once the model is loaded, unless it is aborted first. If loading fails, the next job tries again. */
  async run<T>(job: (loaded: Loaded) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const { result } = await this.inTurn(async () => {
      signal?.throwIfAborted();
      this.loaded ??= await this.load(signal);
      signal?.throwIfAborted();
      const result = job(this.loaded);
      this.running.add(result);
      return { result };
    });
    return result.finally(() => this.running.delete(result));
  }

  /** Frees the model's memory after the earlier jobs. A later job loads it again. */
  unload(): Promise<void> {
    return this.inTurn(async () => {
      await Promise.allSettled(this.running);
      const { loaded } = this;
      this.loaded = undefined;
      await loaded?.weights.dispose();
    });
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => {});
    return result;
  }
}

/** Keeps one engine for each file and set of options, however many models name it. */
export class Engines {
  private readonly engines = new Map<string, Engine>();
  /** The library's handle for each engine. It outlives an unload, as each new one adds a listener to the process. */
  private readonly handles = new Map<string, Llama>();

  constructor(private readonly importLibrary: () => Promise<LlamaCpp>) {}

  for(name: string, options: LoadOptions): Engine {
    const source = locate(name);
    const { contextSize, sequences, gpu, threads, directory } = options;
    for (const [option, value] of Object.entries({ contextSize, sequences, threads })) {
      if (value === undefined || (Number.isInteger(value) && value > 0)) continue;
      throw new SetupError(`The ${option} option of local() must be a whole number above 0, but is ${inspect(value)}.`);
    }
    const key = JSON.stringify([source, contextSize, sequences, gpu, threads, directory]);
    const engine = this.engines.get(key) ?? new Engine((signal) => this.load(key, source, options, signal));
    this.engines.set(key, engine);
    return engine;
  }

  private async load(key: string, source: string, options: LoadOptions, signal?: AbortSignal): Promise<Loaded> {
    if (!ADDRESS.test(source) && !isFile(source)) {
      throw new SetupError(
        `There is no model file at ${source}. Give local() the path of a GGUF file, or a Hugging Face name ` +
          'such as "owner/name" or "hf:owner/name/file.gguf".',
      );
    }
    const library = await this.importLibrary().catch((cause: unknown) => {
      throw new SetupError(
        `local() needs node-llama-cpp. Install it with: npm install node-llama-cpp\n${messageOf(cause)}`,
        { cause },
      );
    });
    const modelPath = ADDRESS.test(source) ? await download(library, source, options, signal) : source;
    try {
      const gpu = options.gpu === false ? false : undefined;
      const llama =
        this.handles.get(key) ?? (await library.getLlama({ logLevel: "error", progressLogs: "stderr", gpu }));
      this.handles.set(key, llama);
      return await load(library, llama, modelPath, options);
    } catch (cause) {
      throw new SetupError(`Could not load ${modelPath} as a GGUF model: ${messageOf(cause)}`, { cause });
    }
  }
}

/** An absolute path, or an address that node-llama-cpp can download. */
function locate(name: string): string {
  if (ADDRESS.test(name)) return name;
  return REPOSITORY.test(name) && !isFile(name) ? `hf:${name}` : resolve(name);
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}
