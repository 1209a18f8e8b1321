import { hasLlamaCpp, installLlamaCpp } from "./prepare.mjs";

/** Best first. All are under the Apache 2.0 licence, and need no account. */
const MODELS = [
  { repository: "Qwen/Qwen2.5-1.5B-Instruct-GGUF", file: "qwen2.5-1.5b-instruct-q4_k_m.gguf" },
  { repository: "Qwen/Qwen2.5-0.5B-Instruct-GGUF", file: "qwen2.5-0.5b-instruct-q8_0.gguf" },
  { repository: "HuggingFaceTB/SmolLM2-360M-Instruct-GGUF", file: "smollm2-360m-instruct-q8_0.gguf" },
];

const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");

/** The best model that is on disk or can be downloaded, with its path. Says why, for each that can't be had. */
export async function downloadModel() {
  for (const model of MODELS) {
    try {
      return { ...model, path: (await findOnDisk(model)) ?? (await download(model)) };
    } catch (error) {
      console.log(`Could not download ${model.repository}: ${error.cause?.message || error.message}`);
    }
  }
  return undefined;
}

async function findOnDisk(model) {
  return hasLlamaCpp() ? resolveFile(model, { download: false }).catch(() => undefined) : undefined;
}

async function download(model) {
  // Asking first saves installing node-llama-cpp for nothing.
  const url = `${hub}/${model.repository}/resolve/main/${model.file}`;
  const response = await fetch(url, { method: "HEAD", redirect: "manual", signal: AbortSignal.timeout(10_000) });
  if (response.status >= 400) throw new Error(`${new URL(url).host} answered ${response.status}`);
  installLlamaCpp();
  return resolveFile(model, { cli: true });
}

async function resolveFile({ repository, file }, options) {
  const { resolveModelFile } = await import("node-llama-cpp");
  return resolveModelFile(`hf:${repository}/${file}`, options);
}
