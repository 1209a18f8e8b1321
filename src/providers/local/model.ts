import { AbortError, DeclaimError, LimitError, messageOf, ProviderError } from "../../errors.js";
import type { Delta, Mode, Model, ModelReply, ModelRequest } from "../../model.js";
import { localDialect } from "../../schema/llamacpp.js";
import type { Engine, Engines, Loaded, LoadOptions } from "./engine.js";
import type { Turn } from "./library.js";
import { ReplyReader, replyGrammar, toTurns } from "./protocol.js";

export interface LocalOptions extends LoadOptions {
  /** How the schema reaches the model. Default: `"native"`. */
  mode?: Mode;
}

/** Tokens that node-llama-cpp must have free, or it drops the start of the conversation to make room. */
const CONTEXT_MARGIN = 8;

export function localModel(name: string, options: LocalOptions, engines: Engines): Model {
  const engine = engines.for(name, options);
  return {
    provider: "local",
    name,
    mode: options.mode ?? "native",
    dialect: localDialect,
    hidesSchema: true,
    generate: (request, onDelta) => generate(engine, request, onDelta),
  };
}

async function generate(engine: Engine, request: ModelRequest, onDelta?: (delta: Delta) => void): Promise<ModelReply> {
  const turns = toTurns(request);
  const reader = new ReplyReader(request, onDelta);
  const stop = new AbortController();
  const abort = (): void => stop.abort(new AbortError(request.signal?.reason));
  // The caller is told at once, though a download or a batch of the prompt may still be under way.
  const stopped = new Promise<never>((_, reject) => {
    stop.signal.addEventListener("abort", () => reject(stop.signal.reason));
  });
  let length = 0;
  const onText = (text: string): void => {
    if (stop.signal.aborted) return;
    try {
      length += text.length;
      if (length > request.maxLength) throw new LimitError("maxLength", request.maxLength);
      reader.push(text);
    } catch (error) {
      stop.abort(error);
    }
  };

  if (request.signal?.aborted) abort();
  request.signal?.addEventListener("abort", abort);
  try {
    const written = engine.run((loaded) => write(loaded, request, turns, onText, stop.signal), stop.signal);
    const ending = await Promise.race([stopped, written]);
    return { message: reader.message, ...ending };
  } catch (cause) {
    if (stop.signal.aborted || cause instanceof DeclaimError) throw cause;
    throw new ProviderError(`The local model failed: ${messageOf(cause)}`, { provider: "local", cause });
  } finally {
    request.signal?.removeEventListener("abort", abort);
  }
}

async function write(
  { llama, chat }: Loaded,
  request: ModelRequest,
  turns: Turn[],
  onText: (text: string) => void,
  signal: AbortSignal,
): Promise<Omit<ModelReply, "message">> {
  const { contextSize, tokenMeter } = chat.sequence;
  const prompt = chat.chatWrapper.generateContextState({ chatHistory: turns }).contextText;
  const inputTokens = prompt.tokenize(chat.model.tokenizer).length;
  const room = contextSize - inputTokens - CONTEXT_MARGIN;
  if (room <= 0) {
    throw new ProviderError(
      `The prompt has ${inputTokens} tokens, which leaves no room for a reply in a context of ${contextSize}. ` +
        "Shorten it, or raise the contextSize option of local().",
      { provider: "local" },
    );
  }
  const grammar = replyGrammar(request);
  const { maxTokens: limit = request.maxTokens ?? Infinity, ...sampling } = request.providerOptions ?? {};
  const maxTokens = Math.min(Number(limit), room);
  const usedBefore = tokenMeter.usedOutputTokens;
  const { metadata } = await chat.generateResponse(turns, {
    grammar: grammar && (await llama.createGrammar({ grammar })),
    temperature: request.temperature,
    // The library's default penalty steers the model away from copying a value or repeating a key.
    repeatPenalty: false,
    ...sampling,
    maxTokens,
    signal,
    onResponseChunk({ type, text }) {
      // A grammar binds from the first token, even where the chat template opens with a section for reasoning.
      if (grammar || type !== "segment") onText(text);
    },
  });
  const isCut = metadata.stopReason === "maxTokens";
  return {
    stop: isCut ? "truncated" : "complete",
    stopDetail: isCut && maxTokens === room ? "contextSize" : metadata.stopReason,
    usage: { inputTokens, outputTokens: tokenMeter.usedOutputTokens - usedBefore },
  };
}
