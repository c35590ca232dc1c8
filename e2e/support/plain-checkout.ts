import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToBytes } from "@/lib/base/git/paths";
import { repositoryAt } from "@/lib/base/git/repository";
import { inOneStep } from "@/lib/setup/context";
import { linksOf } from "@/lib/setup/links";

const SETTINGS = ["-c", "user.name=Tester", "-c", "user.email=tester@localhost", "-c", "protocol.file.allow=always"];
/** One script, since forking a test's large process costs more than git's work does. */
const COMMIT = 'git add --all && git "$@" commit --quiet --allow-empty --message Change && git rev-parse HEAD';

/** A real repository in a new folder under `parent`. In `commit`, null deletes a file and an object is saved as JSON. */
export function newCheckout(parent) {
  const folder = mkdtempSync(path.join(parent, "checkout-"));
  const run = (program, args) => execFileSync(program, args, { cwd: folder, encoding: "utf8", stdio: "pipe" }).trim();
  const git = (...args) => run("git", [...SETTINGS, ...args]);
  git("init", "--quiet");
  const gitDir = path.join(folder, ".git");
  const repository = repositoryAt(gitDir);
  return {
    ...{ folder, git, repository },
    commit(files) {
      for (const [name, content] of Object.entries(files)) {
        const file = path.join(folder, name);
        mkdirSync(path.dirname(file), { recursive: true });
        if (content === null) rmSync(pathToBytes(file));
        else writeFileSync(pathToBytes(file), content.constructor === Object ? JSON.stringify(content) : content);
      }
      return run("sh", ["-c", COMMIT, "sh", ...SETTINGS]);
    },
    /** What set-up and proof need. `said` collects the progress. */
    contextIn(sandboxes) {
      const { signal } = new AbortController();
      const said = [];
      const progress = (text) => void said.push(text);
      const owner = { name: folder, owner: "test", timeoutMs: 600_000, steps: inOneStep(signal) };
      return { repository, ...linksOf(gitDir), sandboxes, signal, progress, said, ...owner };
    },
  };
}
