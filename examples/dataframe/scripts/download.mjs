import { DeclaimError } from "declaim";
import { local } from "declaim/local";
import { hasLlamaCpp, installLlamaCpp } from "./prepare.mjs";

/** Best first. All are under the Apache 2.0 licence, and need no account. */
const MODELS = [
  { repository: "Qwen/Qwen2.5-1.5B-Instruct-GGUF", file: "qwen2.5-1.5b-instruct-q4_k_m.gguf" },
  { repository: "Qwen/Qwen2.5-0.5B-Instruct-GGUF", file: "qwen2.5-0.5b-instruct-q8_0.gguf" },
  { repository: "HuggingFaceTB/SmolLM2-360M-Instruct-GGUF", file: "smollm2-360m-instruct-q8_0.gguf" },
];

const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");

/** The best model that is on disk or can be downloaded, loaded. Says why, for each that can't be had. */
export async function downloadModel() {
  for (const { repository, file } of MODELS) {
    const address = `hf:${repository}/${file}`;
    try {
      if (!(await isOnDisk(address))) {
        // Asking first saves installing node-llama-cpp for nothing.
        await checkOffered(`${hub}/${repository}/resolve/main/${file}`);
        installLlamaCpp();
      }
      const model = local(address, { progress: true });
      // A model is downloaded and loaded at its first call.
      await model.generate({ messages: [{ role: "user", content: "Hi" }], tools: [], maxTokens: 1, maxLength: 1000 });
      return model;
    } catch (error) {
      if (error instanceof DeclaimError) console.log(error.message);
      else console.log(`Could not download ${repository}: ${error.cause?.message || error.message}`);
    }
  }
  return undefined;
}

async function isOnDisk(address) {
  if (!hasLlamaCpp()) return false;
  const { resolveModelFile } = await import("node-llama-cpp");
  return resolveModelFile(address, { download: false }).then(Boolean, () => false);
}

async function checkOffered(url) {
  const response = await fetch(url, { method: "HEAD", redirect: "manual", signal: AbortSignal.timeout(10_000) });
  if (response.status >= 400) throw new Error(`${new URL(url).host} answered ${response.status}`);
}
