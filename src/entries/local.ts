import { Engines } from "../providers/local/engine.js";
import { importLlamaCpp } from "../providers/local/library.js";
import { type LocalModel, type LocalOptions, localModel } from "../providers/local/model.js";

export type { LocalModel, LocalOptions };

const engines = /* @__PURE__ */ new Engines(importLlamaCpp);

/**
 * A GGUF model that runs in this process, with no key. Needs `npm install node-llama-cpp`.
 * The model is loaded at the first call, and stays loaded until `unload()`.
 *
 * @param pathOrHubName A file's path, or a Hugging Face repository (`owner/name`, `owner/name:Q8_0`,
 * `hf:owner/name/file.gguf`), which is downloaded once.
 * @example setDefaults({ model: local("Qwen/Qwen2.5-1.5B-Instruct-GGUF") });
 */
export function local(pathOrHubName: string, options: LocalOptions = {}): LocalModel {
  return localModel(pathOrHubName, options, engines);
}
