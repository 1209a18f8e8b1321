import { defineConfig } from "vitest/config";
import base from "../../vitest.config.mjs";

export default defineConfig({
  test: {
    ...base.test,
    include: ["test/hosts/**/*.test.ts"],
    exclude: [],
    globalSetup: ["test/hosts/support/pack.ts"],
    // Tests mostly wait for child processes, so Vitest's default of one core fewer would leave that core idle.
    maxWorkers: 2,
    // These only end a hang: a busy machine must not fail a test.
    testTimeout: 600_000,
    hookTimeout: 900_000,
    expect: { poll: { timeout: 120_000, interval: 100 } },
  },
});
