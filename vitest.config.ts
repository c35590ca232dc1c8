import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["{app,bin,components,db,e2e,evals,lib,stations}/**/*.test.ts"],
    globalSetup: "e2e/support/blank-database.ts",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    env: { FACTORY_LOG_LEVEL: "silent" },
  },
});
