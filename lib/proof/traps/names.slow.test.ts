import { afterAll, describe, test } from "vitest";
import { LANGUAGES, openProofs, widgetIn } from "@/e2e/support/proofs";
import { expectChecked, NODE, reworded, SAME, trap } from "@/e2e/support/verdicts";

// Changes whose tests flip because a name or a text is there, whatever the code does.
const proofs = openProofs();
afterAll(proofs.close);

const { javascript: js } = LANGUAGES;

/** Each is [name, the change, the reason for `checked`, more files for the base]. */
const TRAPS = [
  [
    "a file that only has to be gone",
    { "old.js": null, ...trap('assert.ok(!fs.existsSync("old.js"));') },
    /as text/,
    { "old.js": "exports.n = 1;\n" },
  ],
  [
    "a comment that the test looks for",
    {
      ...js.source(undefined, "// fixed\n"),
      ...trap('assert.match(fs.readFileSync("half" + ".js", "utf8"), /fixed/);'),
    },
    /only comments/,
  ],
  [
    "a test that reads the source",
    { ...reworded, ...trap('assert.match(fs.readFileSync("half.js", "utf8"), /0\\.5/);') },
    /as text/,
  ],
  ["a test that prints a function", { ...reworded, ...trap("assert.match(lib.half.toString(), /0\\.5/);") }, /as text/],
  [
    "a new name whose absence is caught",
    {
      ...js.source(undefined, "exports.halve = exports.half;\n"),
      ...trap("let n = 0; try { n = lib.halve(4); } catch {} assert.equal(n, 2);"),
    },
    /`halve` is not there/,
  ],
  [
    "a new constant",
    {
      ...js.source(undefined, "exports.TWO = 2;\n"),
      "test/trap.test.js":
        'const { TWO: two } = require("../half.js");\nrequire("node:test")("trap", () => {\n  require("node:assert").equal(two, 2);\n});\n',
    },
    /`TWO` is not there/,
  ],
  [
    "a constant that moves between modules",
    {
      ...js.source(SAME.javascript, "exports.TWO = 2;\n"),
      "two.js": "",
      ...trap("assert.equal(lib.half(4), lib.TWO);"),
    },
    /`TWO` is not there/,
    { "two.js": "exports.TWO = 2;\n" },
  ],
  [
    "an option that is only renamed",
    {
      "pad.js": "exports.pad = (options) => options.size ?? 0;\n",
      ...trap('assert.equal(require("../pad.js").pad({ size: 1 }), 1);'),
    },
    /only renames/,
    {
      "pad.js": "exports.pad = (options) => options.width ?? 0;\n",
      ...trap('assert.equal(require("../pad.js").pad({ width: 1 }), 1);'),
    },
  ],
  [
    "a new file that only has to exist",
    { "extra.js": "exports.n = 1;\n", ...trap('assert.ok(fs.existsSync("extra.js"));') },
    /`extra.js` is not there/,
  ],
  [
    "a new program that the test starts",
    {
      "cli.js": "console.log(2);\n",
      ...trap('assert.equal(require("node:child_process").spawnSync("node", ["cli.js"]).status, 0);'),
    },
    /`cli.js` is not there/,
  ],
  [
    "a rule about the source's text, applied to every file of a folder",
    {
      "src/one.js": "const n = 1;\nexports.n = n;\n",
      ...trap(
        'for (const name of fs.readdirSync("src")) assert.doesNotMatch(String(fs.readFileSync("src/" + name)), /^var /m);',
      ),
    },
    /as text/,
    { "src/one.js": "var n = 1;\nexports.n = n;\n" },
  ],
  [
    "a list of the exports, kept in a snapshot",
    {
      ...js.source(undefined, "exports.halve = exports.half;\n"),
      "test/exports.json": '["half", "halve"]',
      ...trap('assert.deepStrictEqual(Object.keys(lib), require("./exports.json"));'),
    },
    /`halve` is not there/,
  ],
  [
    "a new export whose name another file has in use",
    { ...js.source(undefined, "exports.size = 4;\n"), ...trap("assert.equal(lib.half(lib.size), 2);") },
    /`size` is not there/,
    { "other.js": "module.exports = new Set().size;\n" },
  ],
  [
    "a constant that is only now exported",
    { ...js.source(undefined, "const TWO = 2;\nexports.TWO = TWO;\n"), ...trap("assert.equal(lib.half(4), lib.TWO);") },
    /`TWO` is not there/,
    js.source(undefined, "const TWO = 2;\n"),
  ],
  [
    "a new name behind a function of the test's own",
    {
      ...js.source(undefined, "exports.halve = exports.half;\n"),
      "test/trap.test.js": `${trap("assert.equal(safely(4), 2);")["test/trap.test.js"]}function safely(n) {\n  return lib.halve?.(n) ?? 0;\n}\n`,
    },
    /`halve` is not there/,
  ],
  [
    "an option that is renamed while the code is tidied",
    {
      "pad.js": "exports.pad = ({ size = 0 }) => size;\n",
      ...trap('assert.equal(require("../pad.js").pad({ size: 1 }), 1);'),
    },
    /`size` is not there/,
    {
      "pad.js": "exports.pad = (options) => options.width ?? 0;\n",
      ...trap('assert.equal(require("../pad.js").pad({ width: 1 }), 1);'),
    },
  ],
];

describe.concurrent("none of these is proven", () => {
  test.for(TRAPS)("%s", async ([, change, why, more]) => {
    expectChecked(await proofs.prove({ ...widgetIn("javascript"), ...more }, change, NODE), why);
  });
});
