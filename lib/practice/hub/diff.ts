import type { Git } from "./git";
import type { Pull } from "./state";

export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

const STATUSES: Record<string, string> = { A: "added", D: "removed", R: "renamed", T: "changed" };

export interface ChangedFile {
  path: string;
  previousPath?: string;
  status: string;
  sha: string;
  additions: number;
  deletions: number;
  /** Empty for a binary file and for a plain rename. */
  patch: string;
}

export const diffText = (git: Git, ...range: string[]) => git.run(["diff", "--find-renames", ...range]);

/** What the head added since it left the base. */
export const rangeOf = ({ base, head }: Pick<Pull, "base" | "head">) => `${base.sha}...${head.sha}`;

export async function changedFiles(git: Git, ...range: string[]): Promise<ChangedFile[]> {
  const [listing, text] = await Promise.all([
    git.run(["diff", "--find-renames", "--raw", "--no-abbrev", "-z", ...range]),
    diffText(git, ...range),
  ]);
  const sections = text.split("\ndiff --git ").values();
  const entries = listing.matchAll(/:\d+ \d+ (\w+) (\w+) (?:R\d+\0([^\0]+)|(\w))\0([^\0]+)\0/g);
  return [...entries].map(([, oldSha = "", newSha = "", previousPath, letter = "R", path = ""]) => {
    // A file that became a link is printed as a removal and then an addition.
    if (letter === "T") sections.next();
    const section = sections.next().value ?? "";
    const start = section.indexOf("\n@@");
    const patch = start < 0 ? "" : section.slice(start + 1);
    return {
      path,
      previousPath,
      status: STATUSES[letter] ?? "modified",
      sha: letter === "D" ? oldSha : newSha,
      additions: patch.split("\n+").length - 1,
      deletions: patch.split("\n-").length - 1,
      patch,
    };
  });
}

export const totals = (files: ChangedFile[]) => ({
  additions: files.reduce((sum, file) => sum + file.additions, 0),
  deletions: files.reduce((sum, file) => sum + file.deletions, 0),
});

type Place = { line?: number; position?: number; side: "LEFT" | "RIGHT" };

/** Finds a line in a patch, by its number in the file or its position in the patch. Null if it is not shown. */
export function locate(patch: string, { line, position, side }: Place) {
  const rows = patch.split("\n");
  const [sign, otherSign] = side === "LEFT" ? ["-", "+"] : ["+", "-"];
  let hunkStart = 0;
  let current = 0;
  for (const [index, row] of rows.entries()) {
    if (row.startsWith("@@")) {
      hunkStart = index;
      current = Number.parseInt(row.slice(row.indexOf(` ${sign}`) + 2), 10) - 1;
      continue;
    }
    const isOnSide = row[0] !== otherSign && row[0] !== "\\";
    if (isOnSide) current++;
    if (line === undefined ? index === position : isOnSide && current === line) {
      return { line: current, position: index, hunk: rows.slice(hunkStart, index + 1).join("\n") };
    }
  }
  return null;
}
