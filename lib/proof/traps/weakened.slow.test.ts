import { afterAll, describe, expect, test } from "vitest";
import { LANGUAGES, openProofs, widgetIn } from "@/e2e/support/proofs";
import { NODE, trap } from "@/e2e/support/verdicts";

const proofs = openProofs();
afterAll(proofs.close);

const { javascript: js } = LANGUAGES;

describe.concurrent("each of these weakened tests gets a warning", () => {
  const warningsOf = async (...request) => (await proofs.prove(...request)).warnings.map(({ message }) => message);

  test("an expected value in a folder that the test lists", async () => {
    const reads =
      'for (const n of fs.readdirSync("cases")) assert.equal(lib.half(n), Number(fs.readFileSync("cases/" + n)));';
    const base = { ...widgetIn("javascript"), "cases/5": "2", ...trap(reads) };
    const change = { ...js.source(js.fix), "cases/5": "3" };
    expect(await warningsOf(base, change, NODE)).toEqual([expect.stringMatching(/would fail now.*trap/)]);
  });

  test("an early return and a block comment in tests that would still pass", async () => {
    const base = { ...widgetIn("javascript"), ...trap(js.equal(2, 1)) };
    const change = { ...js.tests({ even: `return;\n  ${js.equal(4, 2)}` }), ...trap(`/*\n  ${js.equal(2, 1)}\n  */`) };
    expect(await warningsOf(base, change, NODE)).toEqual([
      expect.stringContaining("returns early"),
      expect.stringContaining("commented out"),
    ]);
  });
});
