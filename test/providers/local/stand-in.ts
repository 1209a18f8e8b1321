import { setImmediate as nextTurn } from "node:timers/promises";
import { Engines } from "../../../src/providers/local/engine.js";
import { localModel } from "../../../src/providers/local/model.js";
import { matches } from "./gbnf.js";

/**
 * A stand-in for node-llama-cpp that gives these replies in turn. A character is a token, and a reply that the
 * request's grammar doesn't allow fails. A reply is its text, or its chunks.
 */
export function standIn(...replies) {
  const seen = { loaded: [], downloads: [], requests: [], written: 0, mostAtOnce: 0 };
  let running = 0;

  class LlamaChat {
    model = { tokenizer: undefined };
    chatWrapper = {
      generateContextState: ({ chatHistory }) => ({
        contextText: { tokenize: () => chatHistory.flatMap((turn) => [...(turn.text ?? turn.response.join(""))]) },
      }),
    };
    sequence;

    constructor({ contextSequence }) {
      this.sequence = contextSequence;
    }

    async generateResponse(history, options) {
      seen.requests.push({ history, ...options });
      const reply = replies.shift();
      if (reply instanceof Error) throw reply;
      const chunks = [...reply].map((chunk) => (typeof chunk === "string" ? { text: chunk } : chunk));
      const text = chunks.map((chunk) => chunk.text).join("");
      if (options.grammar && !matches(options.grammar, text)) throw new Error(`The grammar refuses ${text}`);
      seen.mostAtOnce = Math.max(seen.mostAtOnce, ++running);
      try {
        for (const chunk of chunks.slice(0, options.maxTokens)) {
          await nextTurn();
          if (chunk.shiftsContext) options.contextShift?.strategy();
          options.signal.throwIfAborted();
          seen.written++;
          this.sequence.tokenMeter.usedOutputTokens++;
          options.onResponseChunk(chunk);
        }
      } finally {
        running--;
      }
      return { metadata: { stopReason: chunks.length > options.maxTokens ? "maxTokens" : "eogToken" } };
    }
  }

  const llama = {
    cpuMathCores: 1,
    createGrammar: async ({ grammar }) => grammar,
    async loadModel({ modelPath }) {
      seen.loaded.push(modelPath);
      return {
        createContext: async ({ contextSize }) => ({
          getSequence: () => ({ contextSize: contextSize.max ?? contextSize, tokenMeter: { usedOutputTokens: 0 } }),
        }),
      };
    },
  };
  const library = {
    LlamaChat,
    getLlama: async () => llama,
    async resolveModelFile(address) {
      seen.downloads.push(address);
      return "downloaded.gguf";
    },
  };
  const engines = new Engines(async () => library);
  return { seen, library, llama, local: (name = "owner/name", options = {}) => localModel(name, options, engines) };
}
