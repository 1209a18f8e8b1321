import { fstatSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Engines } from "../../../src/providers/local/engine.js";
import { localModel } from "../../../src/providers/local/model.js";
import { matches } from "./gbnf.js";

const END = -1;
const tokensOf = (text) => [...text].map((character) => character.codePointAt(0));
const textOf = (tokens) => String.fromCodePoint(...tokens.filter((token) => token !== END));

/**
 * A stand-in for node-llama-cpp that gives these replies in turn. A character is a token, and a reply that the
 * request's grammar doesn't allow fails. A reply is its text, its chunks, or a function of the conversation. What is
 * evaluated in one turn of the event loop is one of `seen.batches`.
 */
export function standIn(...replies) {
  const seen = {
    loaded: [],
    downloads: [],
    requests: [],
    contexts: [],
    batches: [],
    sampled: [],
    files: [],
    evaluated: [],
  };
  Object.assign(seen, { written: 0, mostAtOnce: 0, unloaded: 0 });
  let running = 0;
  let batch = null;

  class Sequence {
    contextTokens = [];

    constructor(contextSize) {
      this.contextSize = contextSize;
    }

    get nextTokenIndex() {
      return this.contextTokens.length;
    }

    async clearHistory() {
      this.contextTokens = [];
    }

    async saveStateToFile(path) {
      seen.files.push({ names: fstatSync(Number(basename(path))).nlink });
      writeFileSync(path, textOf(this.contextTokens));
    }

    async loadStateFromFile(path) {
      this.contextTokens = tokensOf(readFileSync(path, "utf8"));
    }

    async adaptStateToTokens(tokens) {
      const different = this.contextTokens.findIndex((token, index) => token !== tokens[index]);
      if (different >= 0) this.contextTokens = this.contextTokens.slice(0, different);
    }

    async evaluateWithoutGeneratingNewTokens(tokens) {
      if (!batch) {
        batch = [];
        seen.batches.push(batch);
      }
      batch.push(textOf(tokens));
      await nextTurn();
      batch = null;
      this.contextTokens = [...this.contextTokens, ...tokens];
      if (this.nextTokenIndex >= this.contextSize) throw new Error("The sequence dropped its first tokens");
    }

    async *evaluateWithMetadata(first, metadata, { script, ...options }) {
      seen.sampled.push({ metadata, ...options });
      for (let tokens = first; ; ) {
        await this.evaluateWithoutGeneratingNewTokens(tokens);
        seen.evaluated.push(textOf(this.contextTokens));
        tokens = yield { token: script.shift() ?? END, ...(metadata.confidence && { confidence: 0.5 }) };
      }
    }
  }

  const chatWrapper = {
    generateContextState: ({ chatHistory }) => ({
      contextText: { tokenize: () => chatHistory.flatMap((turn) => tokensOf(turn.text ?? turn.response.join(""))) },
    }),
  };

  class LlamaChat {
    constructor({ contextSequence }) {
      this.sequence = contextSequence;
    }

    dispose() {}

    async generateResponse(history, options) {
      seen.requests.push({ history, ...options });
      const next = replies.shift();
      const reply = typeof next === "function" ? next(history) : next;
      if (reply instanceof Error) throw reply;
      const chunks = [...reply].map((chunk) => (typeof chunk === "string" ? { text: chunk } : chunk));
      const text = chunks.map((chunk) => chunk.text).join("");
      if (options.grammar && !matches(options.grammar, text)) throw new Error(`The grammar refuses ${text}`);
      const prompt = chatWrapper.generateContextState({ chatHistory: history }).contextText.tokenize();
      await this.sequence.adaptStateToTokens(prompt.slice(0, -1));
      const tokens = this.sequence.evaluate(prompt.slice(this.sequence.nextTokenIndex), { script: tokensOf(text) });
      seen.mostAtOnce = Math.max(seen.mostAtOnce, ++running);
      try {
        for (const chunk of chunks.slice(0, options.maxTokens)) {
          for (const _ of chunk.text) await tokens.next();
          if (chunk.shiftsContext) options.contextShift?.strategy();
          options.signal.throwIfAborted();
          seen.written++;
          options.onResponseChunk(chunk);
        }
        if (chunks.length > options.maxTokens) return { metadata: { stopReason: "maxTokens" } };
        await tokens.next();
        return { metadata: { stopReason: "eogToken" } };
      } finally {
        running--;
        await tokens.return();
      }
    }
  }

  const weights = {
    size: 0,
    fileInsights: { estimateContextResourceRequirements: () => ({ cpuRam: 0, gpuVram: 0 }) },
    detokenize: textOf,
    dispose: async () => void seen.unloaded++,
    async createContext({ contextSize: wanted, sequences = 1 }) {
      const contextSize = wanted.max ?? wanted;
      seen.contexts.push(`${sequences} of ${contextSize}`);
      return { contextSize, getSequence: () => new Sequence(contextSize) };
    },
  };
  const llama = {
    cpuMathCores: 1,
    getVramState: async () => ({ free: 0 }),
    createGrammar: async ({ grammar }) => grammar,
    async loadModel({ modelPath }) {
      seen.loaded.push(modelPath);
      return weights;
    },
  };
  const library = {
    LlamaChat,
    resolveChatWrapper: () => chatWrapper,
    getLlama: async () => llama,
    async resolveModelFile(address) {
      seen.downloads.push(address);
      return "downloaded.gguf";
    },
  };
  const engines = new Engines(async () => library);
  return {
    seen,
    library,
    llama,
    weights,
    local: (name = "owner/name", options = {}) => localModel(name, options, engines),
  };
}
