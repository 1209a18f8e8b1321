import { resolve } from "node:path";
import { startServer } from "../../examples/dataframe/scripts/model/server.mjs";
import { obtainModel } from "../../examples/dataframe/scripts/model/sources.mjs";
import { installLlamaCpp } from "../../examples/dataframe/scripts/prepare.mjs";
import "../support/clean-environment.js";
import { startOllama } from "./ollama-server.js";

const { LIVE_GGUF, LIVE_OLLAMA, LIVE_SERVER, LIVE_THREADS } = process.env;

export default async function setup({ provide }) {
  const gguf = LIVE_GGUF ? resolve(LIVE_GGUF) : await obtainModel();
  if (!gguf) throw new Error("No model could be downloaded. Set LIVE_GGUF to the path of a GGUF chat model.");
  installLlamaCpp();
  const flags = ["--ctx-size", "4096", "--parallel", "1", "--threads", LIVE_THREADS ?? "-1"];
  const server = await startServer(LIVE_SERVER ?? "llama-server", gguf, flags).catch((error) => {
    if (LIVE_SERVER || error.code !== "ENOENT") throw error;
    console.log("llama-server is not on PATH, so its tests are skipped. LIVE_SERVER can name it.");
  });
  const threads = LIVE_THREADS ? Number(LIVE_THREADS) : undefined;
  const ollama = await startOllama(LIVE_OLLAMA ? resolve(LIVE_OLLAMA) : "ollama", gguf, threads).catch((error) => {
    if (LIVE_OLLAMA || error.code !== "ENOENT") throw error;
    console.log("ollama is not on PATH, so its tests are skipped. LIVE_OLLAMA can name it.");
  });
  provide("live", { gguf, baseURL: server?.baseURL, ollamaURL: ollama?.baseURL, threads });
  return () => {
    server?.stop();
    ollama?.stop();
  };
}
