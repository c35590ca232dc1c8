import { configDefaults, defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** CI runs the slow tests, and so does `TEST_ALL=1 npm test`, or naming one. */
const withSlow = process.env.TEST_ALL || process.argv.some((word) => word.includes(".slow"));

/** From long to longest. */
const LONG = [/e2e\/dashboard|\.slow\./, /(?:package|runners|languages|toolchains)\.slow\./];

/** Vitest starts with the largest files, and these are small files that take long. Started last, they would finish alone. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => LONG.findLastIndex((pattern) => pattern.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(b) - rank(a));
  }
}

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    projects: [
      { extends: true, test: { name: "quick", include: ["{app,bin,components,db,lib,stations}/**/*.test.ts"] } },
      {
        extends: true,
        test: { name: "journeys", include: ["{e2e,evals}/**/*.test.ts"], globalSetup: "e2e/support/bundle.ts" },
      },
    ],
    exclude: [...configDefaults.exclude, ...(withSlow ? [] : ["**/*.slow.test.ts"])],
    globalSetup: "e2e/support/blank-database.ts",
    // Loading the packages anew for each file would take a third of the quick tests' time.
    isolate: false,
    setupFiles: "e2e/support/fresh-state.ts",
    fsModuleCache: true,
    // A proof under Gradle starts a JVM a dozen times, while five other tests share the two cores.
    testTimeout: withSlow ? 900_000 : 300_000,
    hookTimeout: 300_000,
    // One more than two cores, since most files spend a part of their time waiting.
    maxWorkers: 3,
    maxConcurrency: 2,
    sequence: { sequencer: LongestFirst },
    // Tests start the app and the command line dozens of times.
    env: { FACTORY_LOG_LEVEL: "silent", NODE_COMPILE_CACHE: `${import.meta.dirname}/node_modules/.cache/compiled` },
  },
});
