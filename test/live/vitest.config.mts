import { defineConfig } from "vitest/config";
import base from "../../vitest.config.mjs";

export default defineConfig({
  test: {
    ...base.test,
    include: ["test/live/*.test.ts"],
    exclude: [],
    globalSetup: ["test/live/setup.ts"],
    // One model at a time has the cores.
    fileParallelism: false,
    testTimeout: 600_000,
    reporters: ["verbose"],
  },
});
