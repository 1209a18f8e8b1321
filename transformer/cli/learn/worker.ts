// The worker of `declaim learn`, which loads the stub and trains on its cases.
import { configure, withSettings } from "../../../src/entries/internal.js";
import { type LearnFiles, learnFromFiles } from "../../cases/learn.js";
import { withDollars } from "../../runner/dollars.js";
import { modelNamed } from "../../runner/models.js";
import { Modules, type StubPlace } from "../../runner/modules.js";
import { serve } from "../../runner/serve.js";
import type { LearnFlags } from "./command.js";

export type LearnWorker = {
  learn(
    target: StubPlace & LearnFiles,
    out: string,
    flags: LearnFlags,
  ): Promise<{ summary: string; usesEmbed: boolean; dollars?: number }>;
};

void serve(
  ({ setup }): LearnWorker => ({
    async learn(target, out, { maxError, model, concurrency, perMinute, contextKey }) {
      const modules = new Modules(setup);
      const { fn, form } = await modules.load(target, console.error);
      const stub = { fn: configure(fn, { model: modelNamed(model) }), form };
      const exports = setup ? await modules.exportsOf(setup) : undefined;
      const options = { out, maxError, concurrency, perMinute, contextKey, setup: exports, note: console.error };
      // Set-up is done, so allow model calls.
      const [{ summary, learned }, dollars] = await withSettings({ harness: {} }, () =>
        withDollars(() => learnFromFiles(stub, target, options)),
      );
      return { summary, usesEmbed: learned.usesEmbed, dollars };
    },
  }),
);
