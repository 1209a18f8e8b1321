import {
  type AnyFunction,
  configure,
  type Harness,
  type Settings,
  SetupError,
  SUGGESTED_OLLAMA_MODEL,
  SUGGESTED_OPENAI_MODEL,
} from "../../../src/entries/internal.js";
import { modelNamed } from "../../runner/models.js";

/** The settings of a trial: the model from the page's box, if any, and what else watches its calls. */
export function modelSettings(text: string, watchers?: Harness): Settings {
  const model: Harness["model"] = (named, stub) => {
    if (named || process.env.DECLAIM_MODEL?.trim()) return named;
    throw new SetupError(
      `${stub} has no model. Write one in the Model box, such as openai:${SUGGESTED_OPENAI_MODEL} or ` +
        `ollama:${SUGGESTED_OLLAMA_MODEL}, or start the studio with DECLAIM_MODEL, or with --setup and a module that calls setDefaults.`,
    );
  };
  return { model: modelNamed(text), harness: { ...watchers, model } };
}

/** The model from the box also wins over one that `configure` gave the stub. */
export function withModel<F extends AnyFunction>(fn: F, { model }: Settings): F {
  return model ? configure(fn, { model }) : fn;
}
