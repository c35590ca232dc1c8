import { configDefaults, defineConfig } from "vitest/config";

/** Too slow for CI's twenty minutes on two cores. `TEST_ALL=1 npm test` includes them. */
const SLOW = ["e2e/package.test.ts"];

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["{app,bin,components,db,e2e,evals,lib,stations}/**/*.test.ts"],
    exclude: [...configDefaults.exclude, ...(process.env.TEST_ALL ? [] : SLOW)],
    globalSetup: "e2e/support/blank-database.ts",
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxWorkers: 2,
    maxConcurrency: 3,
    env: { FACTORY_LOG_LEVEL: "silent" },
  },
});
