import { afterAll, describe, expect, test } from "vitest";
import { LANGUAGES, openProofs, packageJson, widgetIn } from "@/e2e/support/proofs";
import { expectChecked, NODE, reworded, trap } from "@/e2e/support/verdicts";

// Changes whose tests flip because of how, when or whether they run.
const proofs = openProofs();
afterAll(proofs.close);

const { javascript: js } = LANGUAGES;

/** Each is [name, the change, the reason for `checked`, more files for the base]. */
const TRAPS = [
  [
    "a test of the commit's message",
    {
      ...reworded,
      ...trap(
        'assert.notEqual(String(require("node:child_process").execSync("git log --oneline")).split("\\n").length, 2);',
      ),
    },
    /pass without the change/,
  ],
  [
    "a test of a file's age",
    { ...reworded, ...trap('assert.ok(fs.statSync("half.js").mtimeMs > fs.statSync(__filename).mtimeMs - 2000);') },
    /pass without the change/,
  ],
  [
    "a test that needs what a run of the whole suite left behind",
    { ...reworded, ...trap('assert.ok(fs.existsSync(require("node:os").homedir() + "/seed"));') },
    /did not pass when they were run again by themselves/,
    { "test/a.test.js": 'require("node:fs").writeFileSync(require("node:os").homedir() + "/seed", "");\n' },
  ],
  [
    "a test that fails on the old code only at first",
    {
      ...js.source(js.fix),
      ...trap(
        'fs.mkdirSync("target", { recursive: true }); fs.appendFileSync("target/runs", "x"); assert.ok(lib.half(5) === 3 || fs.statSync("target/runs").size > 3);',
      ),
    },
    /did not do the same every time/,
  ],
  [
    "a test that skips itself on the new code",
    { ...js.source(js.fix), ...trap("if (lib.half(5) === 3) return t.skip(); assert.fail();") },
    /skipped or fail with the change too/,
  ],
  [
    "a skipped test with a passing namesake",
    {
      ...js.source(js.fix),
      "test/trap.test.js": `${js.tests({ trap: "if (lib.half(5) === 3) return t.skip(); assert.fail();" })["test/half.test.js"]}test("trap", () => {});\n`,
    },
    /skipped or fail with the change too/,
  ],
  [
    "a hook that fails on the old code",
    {
      ...js.source(js.fix),
      "test/trap.test.js": `${trap("")["test/trap.test.js"]}test.beforeEach(() => assert.equal(lib.half(5), 3));\n`,
    },
    /do not load/,
  ],
  [
    "source that ends the process before a test can fail",
    { ...js.source("(n === 4 ? process.exit(0) : Math.ceil(n / 2))"), ...trap(js.equal(5, 3)) },
    /does not touch no longer run/,
  ],
  [
    "a test that was red already, beside a new one that proves nothing",
    { ...js.source(js.fix), ...trap(js.equal(2, 1)) },
    /pass without the change/,
    js.tests({ odd: js.equal(5, 3) }, "odd"),
  ],
  [
    "a test that was red already, in a file that gains another",
    { ...js.source(js.fix), ...js.tests({ odd: js.equal(5, 3), zero: js.equal(0, 0) }, "odd") },
    /were there already/,
    js.tests({ odd: js.equal(5, 3) }, "odd"),
  ],
];

describe.concurrent("none of these is proven", () => {
  test.for(TRAPS)("%s", async ([, change, why, more]) => {
    expectChecked(await proofs.prove({ ...widgetIn("javascript"), ...more }, change, NODE), why);
  });

  test("a build that the new tests break on the old code, before tests that start what it makes", async () => {
    const base = {
      ...widgetIn("javascript"),
      "package.json": packageJson("node build.js && node --test test/*.test.js"),
      "build.js":
        'if (require("fs").existsSync("test/trap.test.js")) require("./half.js").check();\nrequire("fs").writeFileSync("out", "2");\n',
      "other.js": "exports.check = () => {};\n",
    };
    const change = {
      ...js.source(undefined, "exports.check = () => {};\n"),
      ...trap('assert.ok(fs.readdirSync(".").includes("out"));'),
    };
    expectChecked(await proofs.prove(base, change), /before any test runs/);
  });

  test("a red check that stops before its tests, beside one that flips", async () => {
    const checks = [...NODE.checks, { name: "other tests", command: "sh -c 'false && node other.js'" }];
    const proof = await proofs.prove(
      widgetIn("javascript"),
      { ...js.source(js.fix), ...trap(js.equal(5, 3)) },
      { checks },
    );
    expect(proof).toMatchObject({ verdict: "inherited", reason: expect.stringContaining("could hide a failure") });
  });

  test("forty tests that each fail half of the time", async () => {
    const coins = Object.fromEntries(
      Array.from({ length: 40 }, (_, index) => [`coin${index}`, "assert.ok(Math.random() < 0.5);"]),
    );
    const proof = await proofs.prove(widgetIn("javascript"), { ...reworded, ...js.tests(coins, "coins") }, NODE);
    expect(proof.verdict).not.toBe("proven");
  });
});
