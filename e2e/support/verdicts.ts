import { expect } from "vitest";
import { LANGUAGES } from "./proofs";

const { javascript: js } = LANGUAGES;

/** Source that reads differently and does the same, so that no trap is caught merely for having no change. */
export const SAME = {
  javascript: "Math.floor(0.5 * n)",
  python: "n >> 1",
  go: "n * 2 / 4",
  rust: "n * 2 / 4",
  java: "n * 2 / 4",
};
export const reworded = js.source(SAME.javascript);
export const trap = (body) => js.tests({ trap: body }, "trap");
export const NODE = { checks: [{ name: "test", command: "node --test --test-concurrency=1 test/*.test.js" }] };

export function expectChecked({ verdict, reason, flipped }, why) {
  expect({ verdict, reason, flipped }).toEqual({ verdict: "checked", reason: expect.stringMatching(why), flipped: [] });
}

/** The change adds a test that flips and one that only lacks a name. Another file is red on both sides. */
export function expectProven(proof, path) {
  expect(proof, JSON.stringify(proof, null, 1)).toMatchObject({
    verdict: "proven",
    reason: expect.stringMatching(/^1 test fails without .* Failing with and without it: .*red/),
    flipped: [{ name: expect.stringContaining("odd"), path, failure: expect.stringMatching(/2/) }],
    warnings: [],
  });
}

/** Whether the runner was kept to the changed file on the old code. */
export const ranAlone = ({ checks }) =>
  !/red/.test(checks.find(({ on }) => on === "base_with_tests").failedTests.join());
