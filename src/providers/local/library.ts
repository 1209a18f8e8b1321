// The part of node-llama-cpp that declaim uses. Its own types are out of reach, as it is seldom installed.

export interface LlamaCpp {
  getLlama(options: { logLevel: "error"; progressLogs: "stderr"; gpu?: false }): Promise<Llama>;
  resolveModelFile(uri: string, options: ResolveOptions): Promise<string>;
  LlamaChat: new (options: { contextSequence: Sequence }) => Chat;
}

export interface ResolveOptions {
  directory?: string;
  cli: boolean;
  signal?: AbortSignal;
  onProgress(status: { downloadedSize: number }): void;
}

export interface Llama {
  readonly cpuMathCores: number;
  maxThreads: number;
  loadModel(options: { modelPath: string }): Promise<Weights>;
  createGrammar(options: { grammar: string }): Promise<unknown>;
}

export interface Weights {
  readonly tokenizer: unknown;
  createContext(options: { contextSize: number | { max: number } }): Promise<{ getSequence(): Sequence }>;
  dispose(): Promise<void>;
}

export interface Sequence {
  readonly contextSize: number;
  readonly tokenMeter: { readonly usedOutputTokens: number };
}

export type Turn = { type: "system" | "user"; text: string } | { type: "model"; response: string[] };

export interface Chat {
  readonly model: Weights;
  readonly sequence: Sequence;
  readonly chatWrapper: {
    generateContextState(options: { chatHistory: Turn[] }): { contextText: { tokenize(tokenizer: unknown): number[] } };
  };
  generateResponse(history: Turn[], options: GenerateOptions): Promise<{ metadata: { stopReason: string } }>;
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
