// The part of node-llama-cpp that declaim uses. Its own types are out of reach, as it is seldom installed.

export interface LlamaCpp {
  getLlama(options: { logLevel: "error"; progressLogs: "stderr"; gpu?: false }): Promise<Llama>;
  resolveModelFile(uri: string, options: ResolveOptions): Promise<string>;
  resolveChatWrapper(weights: Weights): ChatWrapper;
  LlamaChat: new (options: { contextSequence: Sequence; chatWrapper: ChatWrapper }) => Chat;
}

export interface ResolveOptions {
  directory?: string;
  cli: boolean;
  signal?: AbortSignal;
  onProgress(status: { downloadedSize: number }): void;
}

export interface Llama {
  readonly cpuMathCores: number;
  readonly gpu: string | false;
  maxThreads: number;
  getVramState(): Promise<{ free: number }>;
  loadModel(options: { modelPath: string }): Promise<Weights>;
  createGrammar(options: { grammar: string }): Promise<unknown>;
}

export interface Weights {
  readonly tokenizer: unknown;
  /** In bytes. */
  readonly size: number;
  readonly gpuLayers: number;
  readonly fileInsights: {
    estimateContextResourceRequirements(options: ContextOptions & { modelGpuLayers: number }): {
      cpuRam: number;
      gpuVram: number;
    };
  };
  detokenize(tokens: number[], specialTokens: boolean, lastTokens: number[]): string;
  createContext(options: ContextOptions): Promise<Context>;
  dispose(): Promise<void>;
}

export interface ContextOptions {
  /** For each sequence. */
  contextSize: number | { max: number };
  sequences?: number;
  /** 0 follows `maxThreads` as it changes. */
  threads?: 0;
  batching?: { itemPrioritizationStrategy: "firstInFirstOut" };
}

export interface Context {
  readonly contextSize: number;
  getSequence(): Sequence;
}

export interface Sequence {
  readonly contextSize: number;
  readonly contextTokens: number[];
  readonly nextTokenIndex: number;
  /** The model has a sliding window or a recurrent state, so it cannot simply forget its last tokens. */
  readonly needsCheckpoints: boolean;
  clearHistory(): Promise<void>;
  saveStateToFile(path: string): Promise<unknown>;
  loadStateFromFile(path: string, options: { acceptRisk: true }): Promise<void>;
  /** Erases all but the start that it shares with these tokens. */
  adaptStateToTokens(tokens: readonly number[], allowShift: false): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[], options: EvaluateOptions): Promise<void>;
  evaluateWithMetadata(
    tokens: number[],
    metadata: Metadata,
    options: EvaluateOptions,
  ): AsyncGenerator<Step, void, number[]>;
}

export interface EvaluateOptions {
  temperature?: number;
  [sampling: string]: unknown;
}

export interface Metadata {
  confidence?: boolean;
  probabilities?: boolean;
}

export interface Step {
  token: number;
  confidence?: number;
  probabilities?: Map<number, number>;
}

export type Turn = { type: "system" | "user"; text: string } | { type: "model"; response: string[] };

export interface ChatWrapper {
  generateContextState(options: { chatHistory: Turn[] }): { contextText: { tokenize(tokenizer: unknown): number[] } };
}

export interface Chat {
  generateResponse(history: Turn[], options: GenerateOptions): Promise<{ metadata: { stopReason: string } }>;
  dispose(): void;
}

export interface GenerateOptions {
  grammar: unknown;
  maxTokens: number;
  signal: AbortSignal;
  /** A `"segment"` is what the library takes for the model's reasoning. */
  onResponseChunk(chunk: { type?: "segment"; text: string }): void;
  [sampling: string]: unknown;
}

export function importLlamaCpp(): Promise<LlamaCpp> {
  // In a variable, so that neither the compiler nor a bundler looks for it.
  const specifier = "node-llama-cpp";
  return import(/* webpackIgnore: true */ /* @vite-ignore */ specifier);
}
