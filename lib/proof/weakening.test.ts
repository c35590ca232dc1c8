import { expect, test } from "vitest";
import { findWeakening } from "./weakening";

const kindsFor = (path, removed, added) =>
  findWeakening([{ path, oldPath: path, isDeleted: false, removed, added }], []).map(({ kind }) => kind);

test.each([
  ["a.test.js", [], ['test.concurrent.skip("x", () => {});'], ["test_skipped"]],
  ["a.test.js", [], ['describe.concurrent.only("x", () => {});'], ["test_focused"]],
  ["spec/a_spec.rb", [], ['    skip "flaky"'], ["test_skipped"]],
  ["a.test.js", ["    total: 3,"], ["    total: 4,"], ["assertion_removed"]],
  ["test_a.py", ["    (0, []),"], [], ["assertion_removed"]],
  ["a.test.js", ["  total: 3,"], ["      total: 3,"], []],
  ["a.test.js", ["  const list = make();"], ['test("new", () => expect(1).toBe(1));'], []],
])("in %s, %j becoming %j gives %j", (path, removed, added, kinds) =>
  expect(kindsFor(path, removed, added)).toEqual(kinds),
);
