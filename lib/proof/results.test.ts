import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { readResults } from "./results";

const cwd = mkdtempSync(path.join(tmpdir(), "foreman-results-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const FILES = {
  "wrong.test.mjs": `import assert from "node:assert"; import { test } from "node:test";
test("is right", () => {}); test("is wrong", () => assert.equal(1, 2)); test.todo("is planned", () => assert.fail());`,
  "broken.test.mjs": `import "./missing.mjs";`,
  "test_wrong.py":
    "import unittest\nclass Sum(unittest.TestCase):\n  def test_right(self): pass\n  def test_wrong(self): self.assertEqual(1, 2)\n",
  "test_broken.py": "import missing\n",
};
for (const [name, content] of Object.entries(FILES)) writeFileSync(path.join(cwd, name), content);

function outputOf(program, ...args) {
  const { stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
  return stdout + stderr;
}

const ONE_OF_EACH = {
  failedTests: [expect.stringContaining("wrong")],
  loadErrors: [expect.stringContaining("broken")],
};

test.each(["tap", "spec"])(
  "Node's %s output tells a failure from a load error, with either line ending",
  (reporter) => {
    const output = outputOf(process.execPath, "--test", `--test-reporter=${reporter}`);
    expect(readResults(output)).toEqual(ONE_OF_EACH);
    expect(readResults(output.replaceAll("\n", "\r\n"))).toEqual(ONE_OF_EACH);
  },
);

test("so does a JUnit report, with or without a BOM", () => {
  const report = outputOf(process.execPath, "--test", "--test-reporter=junit");
  expect(readResults("", [report])).toEqual(ONE_OF_EACH);
  expect(readResults("", [`\uFEFF${report}`])).toEqual(ONE_OF_EACH);
});

test("so does Python's unittest", () =>
  expect(readResults(outputOf("/usr/bin/python3", "-m", "unittest"))).toEqual(ONE_OF_EACH));

test("output that no adapter knows names nothing", () => {
  expect(readResults("Segmentation fault", ["<not xml"])).toEqual({ failedTests: [], loadErrors: [] });
});
