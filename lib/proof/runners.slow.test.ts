import { afterAll, describe, expect, test } from "vitest";
import { LANGUAGES, openProofs, packageJson, widgetIn } from "@/e2e/support/proofs";
import { expectProven, ranAlone } from "@/e2e/support/verdicts";

const proofs = openProofs();
afterAll(proofs.close);

const ASSERT = 'const assert = require("node:assert");';
const asserting = (actual, expected) => `assert.strictEqual(${actual}, ${expected});`;
const expecting = (actual, expected) => `expect(${actual}).toBe(${expected});`;

const JAVASCRIPT = [
  ["node:test with no options", "node --test", {}, `const test = require("node:test"); ${ASSERT}`, asserting],
  ["node:test", "node --test --test-reporter=dot", {}, `const test = require("node:test"); ${ASSERT}`, asserting],
  [
    "node:test in one process",
    "node --test --experimental-test-isolation=none",
    {},
    `const test = require("node:test"); ${ASSERT}`,
    asserting,
  ],
  ["AVA", "ava", { ava: "^6" }, 'const test = require("ava");', (a, b) => `t.is(${a}, ${b});`],
  [
    "tap",
    "tap --no-check-coverage",
    { tap: "^16" },
    'const { test } = require("tap");',
    (a, b) => `t.equal(${a}, ${b}); t.end();`,
  ],
  [
    "tape",
    "tape 'test/*.js' | tail -n 3",
    { tape: "^5" },
    'const test = require("tape");',
    (a, b) => `t.equal(${a}, ${b}); t.end();`,
  ],
  ["Bun", "bun test", {}, 'const { test, expect } = require("bun:test");', expecting],
  ["Vitest", "vitest run --globals", { vitest: "^3" }, "", expecting],
  ["Jest", "jest --bail", { jest: "^29" }, "", expecting],
  ["Mocha", "mocha --recursive --reporter dot", { mocha: "^11" }, `const test = it; ${ASSERT}`, asserting],
];

const IN_FOLDER = { Vitest: "vitest run --globals --dir", Jest: "jest --roots", Mocha: "mocha" };

/** Both tests of a runner have the same manifest, so that it is installed once. */
function manifestOf(runner) {
  const [, command, devDependencies] = JAVASCRIPT.find(([name]) => name === runner);
  const twice = IN_FOLDER[runner] && `${IN_FOLDER[runner]} test/a && ${IN_FOLDER[runner]} test/b`;
  return packageJson(command, { devDependencies, scripts: { test: command, twice } });
}

describe.concurrent("each runner's report gives a flip beside a red test", () => {
  test.for(JAVASCRIPT)("%s", async ([runner, , , header, equal]) => {
    const file = (cases) =>
      [`${header} const lib = require("../half.js");`]
        .concat(
          cases.map(
            ([title, a, b]) =>
              `test("${title}", (${equal("", "").startsWith("t.") ? "t" : ""}) => {\n  ${equal(a, b)}\n});`,
          ),
        )
        .join("\n");
    const { source, fix } = LANGUAGES.javascript;
    const even = ["even", "lib.half(4)", 2];
    const proof = await proofs.prove(
      {
        "package.json": manifestOf(runner),
        ...(runner === "Bun" && { "bunfig.toml": "" }),
        ".gitignore": "node_modules\npackage-lock.json\n",
        ...source(),
        "test/half.test.js": file([even]),
        "test/another.test.js": file([["red", 1, 0]]),
        ...(runner === "Mocha" && { "test/more/red.test.js": 'it("red", () => { throw new Error(); });' }),
      },
      {
        ...source(fix, "exports.third = (n) => n / 3;\n"),
        "test/half.test.js": file([even, ["odd", "lib.half(5)", 3], ["new name", "lib.third(3)", 1]]),
      },
    );
    expectProven(proof, "test/half.test.js");
    expect(ranAlone(proof)).toBe(!["tape", "node:test in one process"].includes(runner));
  });

  test.for(Object.keys(IN_FOLDER))(
    "%s is started twice, and the first holds none of the changed tests",
    async (runner) => {
      const { source, fix } = LANGUAGES.javascript;
      const file = (name, n, half) =>
        `${ASSERT}\nit("${name}", () => {\n  ${asserting(`require("../../half.js").half(${n})`, half)}\n});\n`;
      const proof = await proofs.prove(
        {
          "package.json": manifestOf(runner),
          ...source(),
          "test/a/even.test.js": file("even", 4, 2),
          "test/b/another.test.js": file("red", 8, 0),
        },
        { ...source(fix), "test/b/odd.test.js": file("odd", 5, 3) },
        { checks: [{ name: "test", command: "npm run twice" }] },
      );
      expectProven(proof, "test/b/odd.test.js");
      expect(ranAlone(proof)).toBe(true);
    },
  );

  test.for([
    [
      "TAP",
      'echo 1..2; echo "not ok 1 - red"; . ./test/cases.sh',
      '[ "$(. ./half.sh 5)" = 3 ] && echo "ok 2 - odd" || echo "not ok 2 - odd # got 2"',
    ],
    [
      "JUnit XML",
      `{ echo '<testsuite><testcase name="red"><failure/></testcase>'; . ./test/cases.sh; echo '</testsuite>'; } > report.xml`,
      `[ "$(. ./half.sh 5)" = 3 ] && echo '<testcase name="odd"/>' || echo '<testcase name="odd"><failure message="got 2"/></testcase>'`,
    ],
  ])("any %s", async ([, command, odd]) => {
    const proof = await proofs.prove(
      { "half.sh": "echo $(($1 / 2))\n", "test/cases.sh": "\n" },
      { "half.sh": "echo $((($1 + 1) / 2))\n", "test/cases.sh": `${odd}\n` },
      { checks: [{ name: "test", command: `${command}; exit 1` }] },
    );
    expectProven(proof, expect.toBeOneOf([null, "test/cases.sh"]));
  });
});

describe.concurrent("other layouts", () => {
  test("a runner that only prints, and names only its failures", async () => {
    const { source, fix } = LANGUAGES.javascript;
    const file = (n, half) =>
      `const { test } = require("uvu"); const { is } = require("uvu/assert");\ntest("halves", () => is(require("../half.js").half(${n}), ${half}));\ntest.run();\n`;
    const proof = await proofs.prove(
      {
        "package.json": packageJson("uvu test", { devDependencies: { uvu: "^0.5" } }),
        ...source(),
        "test/even.js": file(4, 2),
      },
      { ...source(fix), "test/odd.js": file(5, 3) },
    );
    expect(proof, proof.reason).toMatchObject({ verdict: "proven", flipped: [{ name: "halves" }] });
  });

  test("tests whose names hold the time are followed from run to run", async () => {
    const { source, fix, tests, equal } = LANGUAGES.javascript;
    const timed = (bodies, name) =>
      Object.fromEntries(
        Object.entries(tests(bodies, name)).map(([path, text]) => [path, text.replaceAll('@"', '" + Date.now()')]),
      );
    const even = { "even at @": equal(4, 2) };
    const proof = await proofs.prove(
      { ...widgetIn("javascript"), ...timed(even), ...timed({ "red at @": equal(8, 0) }, "another") },
      { ...source(fix), ...timed({ ...even, "odd at @": equal(5, 3) }) },
    );
    expectProven(proof, "test/half.test.js");
    expect(ranAlone(proof)).toBe(true);
  });

  test("an option of node --test holds in the repeats, even in quotes", async () => {
    const { source, fix, tests } = LANGUAGES.javascript;
    const proof = await proofs.prove(
      { ...widgetIn("javascript"), "three.js": "globalThis.three = 3;\n" },
      { ...source(fix), ...tests({ odd: "assert.equal(lib.half(5), globalThis.three);" }, "odd") },
      { checks: [{ name: "test", command: 'node --test "--require" ./three.js' }] },
    );
    expect(proof, proof.reason).toMatchObject({ verdict: "proven", flipped: [{ name: "odd" }] });
  });

  test("a changed table of cases is followed to the tests that import it, and no others run", async () => {
    const { source, fix, tests, equal } = LANGUAGES.javascript;
    const table = (half) => ({ "test/fixtures/halves.js": `module.exports = [[5, ${half}]];\n` });
    const odd = 'for (const [n, half] of require("./fixtures/halves.js")) assert.equal(lib.half(n), half);';
    const proof = await proofs.prove(
      { ...widgetIn("javascript"), ...table(2), ...tests({ odd }, "odd"), ...tests({ red: equal(8, 0) }, "another") },
      { ...source(fix), ...table(3) },
      { checks: [{ name: "test", command: "node --test test/*.test.js" }] },
    );
    expect(proof, proof.reason).toMatchObject({
      verdict: "proven",
      flipped: [{ name: "odd" }],
      warnings: [{ kind: "test_broken", path: "test/odd.test.js" }],
    });
    expect(ranAlone(proof)).toBe(true);
  });
});
