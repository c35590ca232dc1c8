import { existsSync } from "node:fs";
import path from "node:path";
import { Git } from "./git";

/** A repository on this machine that work can start from, and the commit that it has checked out. */
export async function openFolder(folder: string): Promise<{ source: Git; head: string }> {
  if (!existsSync(folder)) throw new Error(`The folder ${folder} does not exist.`);
  const dotGit = path.resolve(folder, ".git");
  const source = new Git(existsSync(dotGit) ? dotGit : path.resolve(folder));
  const head = await source.resolve("HEAD").catch(() => {
    throw new Error(`${folder} is not the top folder of a git repository.`);
  });
  if (!head) throw new Error(`${folder} has no commits. Commit your files first.`);
  // A sandbox gets its checkout from a bundle, and git cannot unpack one whose history is cut off.
  if ((await source.run(["rev-parse", "--is-shallow-repository"])) === "true")
    throw new Error(`${folder} is a shallow clone. Run \`git fetch --unshallow\` in it first.`);
  return { source, head };
}
