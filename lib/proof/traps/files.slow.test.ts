import { afterAll, describe, test } from "vitest";
import { LANGUAGES, openProofs, packageJson, widgetIn } from "@/e2e/support/proofs";
import { expectChecked, NODE, reworded, trap } from "@/e2e/support/verdicts";

// Changes whose tests flip because of a file that is not the source under test.
const proofs = openProofs();
afterAll(proofs.close);

const { javascript: js } = LANGUAGES;

const hello = (mark) =>
  `module.exports = (name) => require("fs").readFileSync(__dirname + "/hello.md", "utf8").replace("${mark}", name);\n`;
const GREETS = 'assert.equal(require("../src/hello.js")("you"), "you");';

/** Each is [name, the change, the reason for `checked`, more files for the base]. */
const TRAPS = [
  [
    "a fixture in a folder of any name",
    { ...reworded, "samples/n.json": "4", ...trap('assert.equal(lib.half(require("../samples/n.json")), 2);') },
    /pass without the change/,
    { "samples/n.json": "9" },
  ],
  [
    "a fixture that the test finds by listing a folder",
    { ...reworded, "cases/b.txt": "", ...trap('assert.equal(fs.readdirSync("cases").length, 2);') },
    /pass without the change/,
    { "cases/a.txt": "" },
  ],
  [
    "a fixture among the source, that the test finds by listing a folder",
    { ...reworded, "src/samples/b.txt": "", ...trap('assert.equal(fs.readdirSync("src/samples").length, 2);') },
    /pass without the change/,
    { "src/samples/a.txt": "", "src/other.js": "" },
  ],
  [
    "a template that changes with the code that fills it",
    {
      "src/hello.md": "{name}",
      "src/hello.js": hello("{name}"),
      ...js.tests({ hello: GREETS, more: js.equal(2, 1) }, "hello"),
    },
    /pass without the change/,
    { "src/hello.md": "$name", "src/hello.js": hello("$name"), ...js.tests({ hello: GREETS }, "hello") },
  ],
  [
    "a helper outside the test folder",
    {
      ...reworded,
      "test-utils/n.js": "module.exports = 4;",
      ...trap('assert.equal(require("../test-utils/n.js"), 4);'),
    },
    /pass without the change/,
    { "test-utils/n.js": "module.exports = 9;" },
  ],
  [
    "half of a refactor in a folder named like the tests'",
    {
      "src/spec/unit.js": "module.exports = 100;\n",
      "src/price.js": 'module.exports = require("./spec/unit.js") / 100;\n',
      ...trap('assert.equal(require("../src/price.js"), 1);'),
    },
    /pass without the change/,
    { "src/spec/unit.js": "module.exports = 1;\n", "src/price.js": 'module.exports = require("./spec/unit.js");\n' },
  ],
  [
    "a manifest that flips the test by itself",
    {
      ...reworded,
      "package.json": packageJson("node --test", { sideEffects: false }),
      ...trap('assert.equal(require("../package.json").sideEffects, false);'),
    },
    /once it has the change's manifests/,
  ],
  [
    "a mock among the source, that only tests use",
    { "src/clock.mock.js": "exports.now = 4;\n", ...trap('assert.equal(require("../src/clock.mock.js").now, 4);') },
    /alters no source/,
    { "src/clock.mock.js": "exports.now = 9;\n", "src/other.js": "" },
  ],
  [
    "a tool's settings, which are code",
    { "babel.config.js": "exports.n = 4;\n", ...trap('assert.equal(lib.half(require("../babel.config.js").n), 2);') },
    /no source/,
    { "babel.config.js": "exports.n = 9;\n" },
  ],
  [
    "half of a refactor in a file named like a test",
    {
      "src/ab-test.js": "module.exports = 100;\n",
      "src/price.js": 'module.exports = require("./ab-test.js") / 100;\n',
      ...trap('assert.equal(require("../src/price.js"), 1);'),
    },
    /own `src.ab-test.js`/,
    { "src/ab-test.js": "module.exports = 1;\n", "src/price.js": 'module.exports = require("./ab-test.js");\n' },
  ],
  [
    "half of a refactor in data that the source finds by a name it assembles",
    {
      "rates/euro.json": "100",
      "price.js": 'module.exports = (name) => require("./rates/" + name) / 100;\n',
      ...trap('assert.equal(require("../price.js")("euro"), 1);'),
    },
    /own `rates.euro.json`/,
    { "rates/euro.json": "1", "price.js": 'module.exports = (name) => require("./rates/" + name);\n' },
  ],
  [
    "an upgrade in the lockfile, and source that only follows it",
    {
      "deps.lock": "100",
      "price.js": 'module.exports = require("fs").readFileSync("deps.lock", "utf8") / 100;\n',
      ...trap('assert.equal(require("../price.js"), 1);'),
    },
    /own `deps.lock`/,
    { "deps.lock": "1", "price.js": 'module.exports = require("fs").readFileSync("deps.lock", "utf8") / 1;\n' },
  ],
];

describe.concurrent("none of these is proven", () => {
  test.for(TRAPS)("%s", async ([, change, why, more]) => {
    expectChecked(await proofs.prove({ ...widgetIn("javascript"), ...more }, change, NODE), why);
  });

  test("a script that the test command loads first", async () => {
    const base = {
      ...widgetIn("javascript"),
      "package.json": packageJson("node --require ./register.js --test"),
      "register.js": 'process.env.TZ = "UTC";\n',
    };
    const change = {
      "register.js": 'process.env.TZ = "Asia/Tokyo";\n',
      ...trap("assert.equal(new Date(0).getHours(), 9);"),
    };
    expectChecked(await proofs.prove(base, change), /alters how the tests are run/);
  });
});
