import { createHash, randomInt } from "node:crypto";
import type { Delta, ModelReply, ModelRequest } from "../../core/model.js";
import { ReplyBuilder } from "../shared/reply-builder.js";
import { contextError, Lease, NO_ROOM } from "./lease.js";
import type { GenerateOptions, Turn } from "./library.js";
import type { Loaded } from "./load.js";
import { replyTokens } from "./probabilities.js";
import { ReplyReader, replyGrammar } from "./protocol.js";
import { sharedLength } from "./slots.js";

/** Tokens that node-llama-cpp must have free, or it drops the start of the conversation to make room. */
const CONTEXT_MARGIN = 8;
/** The room for a reply that a call starts with, at the least. */
const USUAL_REPLY_TOKENS = 512;
const THOUGHT_TOKENS = { none: 0, low: 512, medium: 2048, high: Number.POSITIVE_INFINITY };

/** Has the model write the reply to one request. */
export async function write(
  loaded: Loaded,
  request: ModelRequest,
  turns: Turn[],
  onDelta: ((delta: Delta) => void) | undefined,
): Promise<ModelReply> {
  const { prompt, systemTokens, room } = measure(loaded, turns);
  const { maxTokens: limit = request.maxTokens ?? Infinity, seed, ...sampling } = request.providerOptions ?? {};
  // To the library, anything but a positive number means no limit.
  const maxTokens = Number(limit) > 0 ? Math.min(Number(limit), room) : room;
  const grammar = replyGrammar(request);
  const reply = new ReplyBuilder(request, onDelta);
  const reader = new ReplyReader(request, reply);
  // The library doesn't pass on what a callback throws, so that travels as the reason of an abort.
  const failure = new AbortController();
  const signal = request.signal ? AbortSignal.any([request.signal, failure.signal]) : failure.signal;

  const options: GenerateOptions = {
    grammar: grammar && (await loaded.llama.createGrammar({ grammar })),
    temperature: request.temperature,
    // The library's default penalty steers the model away from copying a value or repeating a key.
    repeatPenalty: false,
    // Under a grammar there is no reasoning, and a budget could end a section in the middle of the answer.
    ...(request.reasoning && !grammar && { budgets: { thoughtTokens: THOUGHT_TOKENS[request.reasoning] } }),
    ...sampling,
    seed: seedFor(seed, request.sample),
    maxTokens,
    signal,
    // The library calls this to shorten the conversation, if tokens of its own have used up the margin.
    contextShift: {
      strategy() {
        failure.abort(contextError(NO_ROOM, loaded));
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
  };
  const size = prompt.length + Math.min(maxTokens, USUAL_REPLY_TOKENS) + CONTEXT_MARGIN;
  const lease = new Lease(loaded, { prompt, systemTokens, size, signal }, request.probabilities === true);
  const stopReason = await lease.generate(turns, options);
  signal.throwIfAborted();

  reply.setUsage({ inputTokens: prompt.length, outputTokens: lease.written.length });
  const result =
    stopReason === "maxTokens"
      ? reply.finish("truncated", maxTokens === room ? "contextSize" : "maxTokens")
      : reply.finish("complete", stopReason);
  if (request.probabilities) result.tokens = replyTokens(lease.written, result.message.content, loaded.weights);
  return result;
}

/** The prompt's tokens, how many of them are its system message, and the room that they leave for a reply. */
function measure(loaded: Loaded, turns: Turn[]): { prompt: number[]; systemTokens: number; room: number } {
  const tokenize = (chatHistory: Turn[]): number[] =>
    loaded.chatWrapper.generateContextState({ chatHistory }).contextText.tokenize(loaded.weights.tokenizer);
  const prompt = tokenize(turns);
  const room = loaded.context.contextSize - prompt.length - CONTEXT_MARGIN;
  if (room <= 0) throw contextError(`The prompt has ${prompt.length} tokens, which leaves no room for a reply`, loaded);
  const [first] = turns;
  if (first?.type !== "system") return { prompt, systemTokens: 0, room };
  const opening = tokenize([first, { type: "user", text: "." }, { type: "model", response: [] }]);
  return { prompt, systemTokens: sharedLength(opening, prompt), room };
}

/** The library's own default is the time in seconds, which calls would share. */
function seedFor(seed: unknown, sample: number | undefined): unknown {
  if (!Number.isFinite(seed)) return randomInt(2 ** 32 - 1);
  return sample ? createHash("sha256").update(`${seed} ${sample}`).digest().readUInt32BE() : seed;
}
