import { withOptionalSignal } from "../../core/abort.js";
import { ContextLengthError, DeclaimError, messageOf, ProviderError } from "../../core/errors.js";
import type { Delta, Mode, Model, ModelReply, ModelRequest } from "../../core/model.js";
import { localDialect } from "../../schema/llamacpp.js";
import { splitOptions } from "../shared/options.js";
import { ReplyBuilder, rethrowOwn } from "../shared/reply-builder.js";
import type { Engines, Loaded, LoadOptions } from "./engine.js";
import type { Chat, Turn } from "./library.js";
import { ReplyReader, replyGrammar, toTurns } from "./protocol.js";

export interface LocalOptions extends LoadOptions {
  /** How the schema reaches the model. Default: `"native"`. */
  mode?: Mode;
  /** The chat template opens the reasoning, so a reply has only `</think>`. */
  startsInReasoning?: boolean;
}

/** Tokens that node-llama-cpp must have free, or it drops the start of the conversation to make room. */
const CONTEXT_MARGIN = 8;

const THOUGHT_TOKENS = { none: 0, low: 512, medium: 2048, high: Number.POSITIVE_INFINITY };

export function localModel(name: string, options: LocalOptions, engines: Engines): Model {
  const [capabilities, loading] = splitOptions(options, { mode: "native", dialect: localDialect, hidesSchema: true });
  const engine = engines.for(name, loading);
  return {
    provider: "local",
    name,
    ...capabilities,
    async generate(request, onDelta) {
      const turns = toTurns(request);
      try {
        return await withOptionalSignal(request.signal, (signal) =>
          engine.run((loaded) => write(loaded, { ...request, signal }, turns, onDelta), signal),
        );
      } catch (cause) {
        rethrowOwn(cause);
        if (cause instanceof DeclaimError) throw cause;
        throw new ProviderError(`The local model failed: ${messageOf(cause)}`, {
          provider: "local",
          retryable: false,
          cause,
        });
      }
    },
  };
}

async function write(
  { llama, chat }: Loaded,
  request: ModelRequest,
  turns: Turn[],
  onDelta: ((delta: Delta) => void) | undefined,
): Promise<ModelReply> {
  const { inputTokens, room } = measure(chat, turns);
  const { maxTokens: limit = request.maxTokens ?? Infinity, ...sampling } = request.providerOptions ?? {};
  // To the library, anything but a positive number means no limit.
  const maxTokens = Number(limit) > 0 ? Math.min(Number(limit), room) : room;
  const grammar = replyGrammar(request);
  const reply = new ReplyBuilder(request, onDelta);
  const reader = new ReplyReader(request, reply);
  // The library doesn't pass on what a callback throws, so that travels as the reason of an abort.
  const failure = new AbortController();
  const signal = request.signal ? AbortSignal.any([request.signal, failure.signal]) : failure.signal;
  const usedBefore = chat.sequence.tokenMeter.usedOutputTokens;

  const { metadata } = await chat.generateResponse(turns, {
    grammar: grammar && (await llama.createGrammar({ grammar })),
    temperature: request.temperature,
    // The library's default penalty steers the model away from copying a value or repeating a key.
    repeatPenalty: false,
    // Under a grammar there is no reasoning, and a budget could end a section in the middle of the answer.
    ...(request.reasoning && !grammar && { budgets: { thoughtTokens: THOUGHT_TOKENS[request.reasoning] } }),
    ...sampling,
    maxTokens,
    signal,
    // The library calls this to shorten the conversation, if tokens of its own have used up the margin.
    contextShift: {
      strategy() {
        failure.abort(contextError("The prompt and the reply so far leave no room", chat));
        return { chatHistory: [] };
      },
    },
    onResponseChunk({ type, text }) {
      if (signal.aborted) return;
      try {
        // A grammar binds from the first token, even where the chat template opens with a section for reasoning.
        if (type === "segment" && !grammar) reply.addReasoning(text);
        else reader.push(text);
      } catch (error) {
        failure.abort(error);
      }
    },
  });
  signal.throwIfAborted();

  reply.setUsage({ inputTokens, outputTokens: chat.sequence.tokenMeter.usedOutputTokens - usedBefore });
  if (metadata.stopReason !== "maxTokens") return reply.finish("complete", metadata.stopReason);
  return reply.finish("truncated", maxTokens === room ? "contextSize" : "maxTokens");
}

/** The size of the prompt, and the room that it leaves for a reply, in tokens. */
function measure(chat: Chat, turns: Turn[]): { inputTokens: number; room: number } {
  const { contextSize } = chat.sequence;
  const prompt = chat.chatWrapper.generateContextState({ chatHistory: turns }).contextText;
  const inputTokens = prompt.tokenize(chat.model.tokenizer).length;
  const room = contextSize - inputTokens - CONTEXT_MARGIN;
  if (room > 0) return { inputTokens, room };
  throw contextError(`The prompt has ${inputTokens} tokens, which leaves no room for a reply`, chat);
}

function contextError(problem: string, { sequence }: Chat): ContextLengthError {
  return new ContextLengthError(
    `${problem} in a context of ${sequence.contextSize}. Shorten the prompt, or raise the contextSize option of local().`,
    { provider: "local" },
  );
}
