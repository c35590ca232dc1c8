import { readFile } from "node:fs/promises";
import path from "node:path";

export const SAMPLE_REPO = "practice/durations";

const HISTORY = {
  "feat: parse durations": ["package.json", "src/units.js", "src/parse.js", "test/parse.test.js"],
  "feat: format durations": ["src/format.js", "src/index.js", "test/format.test.js"],
  "docs: describe parse and format": ["README.md"],
  "chore: add a contributor guide and a pull request template": ["AGENTS.md", ".github/pull_request_template.md"],
};

/** Each is kept as `.txt`, so that no tool takes it for part of Foreman. */
const read = (file: string) => readFile(path.join(process.cwd(), "lib/practice/sample/files", `${file}.txt`), "utf8");

/** The sample repository's commits, oldest first. */
export function sampleCommits() {
  return Promise.all(
    Object.entries(HISTORY).map(async ([message, paths]) => ({
      message,
      files: Object.fromEntries(await Promise.all(paths.map(async (file) => [file, await read(file)] as const))),
    })),
  );
}
