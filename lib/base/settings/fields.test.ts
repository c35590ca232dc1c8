import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { branchNameFor } from "@/lib/line/footing";
import { isBranchName } from "./fields";

const PLAIN = ["a", "fix", "/", "-", ".", "修正", "#12", "(ui)", ","];
const AWKWARD = ["..", ".lock", "@", "{", " ", "~", "^", ":", "?", "*", "[", "\\", "\t", "\x7f", "HEAD"];
const piece = fc.oneof({ arbitrary: fc.constantFrom(...PLAIN), weight: 4 }, fc.constantFrom(...AWKWARD));
const names = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(""));

const ASK_GIT = 'for name; do git check-ref-format --branch "$name" > /dev/null 2>&1; echo $?; done';

test("a branch name is valid exactly when git says so, but for the @ that git reads as HEAD", async () => {
  const sample = await fc.sample(names, { seed: 8, numRuns: 250 });
  const codes = execFileSync("sh", ["-c", ASK_GIT, "sh", ...sample], { cwd: "/", encoding: "utf8" }).split("\n");
  expect(sample.filter(isBranchName)).toEqual(sample.filter((name, index) => name !== "@" && codes[index] === "0"));
});

test("any title gives a short, valid branch under the prefix", () =>
  fc.assert(
    fc.property(fc.oneof(names, fc.string({ unit: "grapheme", size: "medium" })), (title) => {
      expect(branchNameFor("factory/", 12, title)).toMatch(/^factory\/12-[a-z\d][a-z\d-]{0,40}$/);
    }),
    { seed: 8, numRuns: 300 },
  ));
