import { withOptionalSignal } from "../../core/abort.js";
import { DeclaimError, messageOf, ProviderError } from "../../core/errors.js";
import type { Mode, Model } from "../../core/model.js";
import { localDialect } from "../../schema/llamacpp.js";
import { splitOptions, withDefaults } from "../shared/options.js";
import { rethrowOwn } from "../shared/reply-builder.js";
import type { Engines, LoadOptions } from "./engine.js";
import { toTurns } from "./protocol.js";
import { write } from "./write.js";

export interface LocalOptions extends LoadOptions {
  /** How the schema reaches the model. Default: `"native"`. */
  mode?: Mode;
  /** The chat template opens the reasoning, so a reply has only `</think>`. */
  startsInReasoning?: boolean;
  /** Makes a sampled reply repeatable. Default: each call has a random seed. */
  seed?: number;
}

export interface LocalModel extends Model {
  /** Frees the model's memory once the calls made so far have ended. A later call loads it again. */
  unload(): Promise<void>;
}

export function localModel(name: string, { seed, ...options }: LocalOptions, engines: Engines): LocalModel {
  const [capabilities, loading] = splitOptions(options, { mode: "native", dialect: localDialect, hidesSchema: true });
  const defaults = seed === undefined ? {} : { providerOptions: { seed } };
  const engine = engines.for(name, loading);
  return {
    provider: "local",
    name,
    ...capabilities,
    ...defaults,
    unload: () => engine.unload(),
    async generate(request, onDelta) {
      const turns = toTurns(request);
      try {
        return await withOptionalSignal(request.signal, (signal) =>
          engine.run((loaded) => write(loaded, { ...withDefaults(request, defaults), signal }, turns, onDelta), signal),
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
