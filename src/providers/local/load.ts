import { availableParallelism, freemem } from "node:os";
import type { ChatWrapper, Context, Llama, LlamaCpp, Sequence, Weights } from "./library.js";
import { Slots } from "./slots.js";
import { Steps } from "./steps.js";
import { Threads } from "./threads.js";

export interface MemoryOptions {
  /** Tokens of prompt and reply together. Default: 8192, or less if the model or the memory allows no more. */
  contextSize?: number;
  /** The most calls that run at once. Default: 8, or fewer if the memory allows no more. */
  sequences?: number;
  /** `false` keeps the model on the CPU. Default: a GPU is used if there is one. */
  gpu?: boolean;
  /** The most CPU threads to use. Default: one for each core. Fewer are used while other programs keep cores busy. */
  threads?: number;
}

export interface Loaded {
  library: LlamaCpp;
  llama: Llama;
  weights: Weights;
  /** The context of the first sequence, which has the full size. */
  context: Context;
  chatWrapper: ChatWrapper;
  slots: Slots;
  steps: Steps;
}

const DEFAULT_CONTEXT_SIZE = 8192;
const DEFAULT_SEQUENCES = 8;
/** Tokens in a step: the library's batch size, and less where a CPU would keep other calls waiting for seconds. */
const STEP_TOKENS = { full: 512, sharedCpu: 128 };

export async function load(
  library: LlamaCpp,
  llama: Llama,
  modelPath: string,
  options: MemoryOptions,
): Promise<Loaded> {
  // The library's default is at least four, which stalls a machine that has fewer cores.
  llama.maxThreads = options.threads ?? Math.min(llama.cpuMathCores, availableParallelism());
  const threads = new Threads(llama);
  const weights = await llama.loadModel({ modelPath });
  try {
    const contextSize = options.contextSize ?? { max: DEFAULT_CONTEXT_SIZE };
    const context = await weights.createContext({ contextSize, threads: 0 });
    const slots = new Slots(context.getSequence(), options.sequences ?? DEFAULT_SEQUENCES, (size, count) =>
      allocate(llama, weights, size, count),
    );
    const steps = new Steps(async (isAfterPause) => {
      if (llama.gpu) return STEP_TOKENS.full;
      await threads.adjust(isAfterPause);
      return slots.isShared ? STEP_TOKENS.sharedCpu : STEP_TOKENS.full;
    });
    return { library, llama, weights, context, chatWrapper: library.resolveChatWrapper(weights), slots, steps };
  } catch (error) {
    await weights.dispose();
    throw error;
  }
}

/** As many of these sequences as fit in half of the free memory. */
async function allocate(llama: Llama, weights: Weights, contextSize: number, count: number): Promise<Sequence[]> {
  // Weights that are mapped from their file count as available, though every token needs them.
  const freeRam = (process.availableMemory?.() ?? freemem()) - (llama.gpu ? 0 : weights.size);
  const freeVram = (await llama.getVramState()).free;
  for (let sequences = count; sequences > 0; sequences = Math.floor(sequences / 2)) {
    const shape = { contextSize, sequences };
    const needed = weights.fileInsights.estimateContextResourceRequirements({
      ...shape,
      modelGpuLayers: weights.gpuLayers,
    });
    if (needed.cpuRam > freeRam / 2 || needed.gpuVram > freeVram / 2) continue;
    const batching = { itemPrioritizationStrategy: "firstInFirstOut" } as const;
    // The calls can do with fewer sequences, so a failure here is not theirs.
    const context = await weights.createContext({ ...shape, batching, threads: 0 }).catch(() => undefined);
    if (context) return Array.from({ length: sequences }, () => context.getSequence());
  }
  return [];
}
