import path from "node:path";
import picomatch from "picomatch";
import { explain } from "@/lib/base/errors";
import type { Repository } from "@/lib/base/git/repository";
import { isOutage } from "@/lib/base/outage";
import type { Sandbox } from "@/lib/sandbox/types";
import type { SetupContext } from "./context";
import { carryLargeFiles } from "./large-files";
import type { Source } from "./links";
import { script } from "./script";
import { submodulesAt } from "./submodules";

export interface Checkout {
  /** A commit of the base branch. Only such a commit is ever set up for others to copy. */
  base: string;
  commit: string;
  branch: string;
  /** Other commits that must be at hand. */
  also?: string[];
  /** Globs of the submodules and Git LFS files to do without. */
  omit?: string[];
}

/** Enough for `git describe`, from which many builds take their version. */
const TAGS = 200;
const SUBMODULE_DEPTH = 5;

const UNPACK = `
[ -e "$FOLDER/.git/HEAD" ] || git init --quiet --template= "$FOLDER"
cd "$FOLDER"
[ -z "$SHALLOW" ] || printf %s "$SHALLOW" >> .git/shallow
git index-pack --stdin < "$SCRATCH/incoming.pack" > /dev/null
rm "$SCRATCH/incoming.pack"
`;

const CHECK_OUT = `${UNPACK}
[[ $(< .git/config) == *"email = $EMAIL"* ]] || { git config user.name "$AUTHOR"; git config user.email "$EMAIL"; }
printf %s "$REFS" | git update-ref --stdin
git checkout --quiet --force -B "$BRANCH" "$COMMIT"
`;

const CHECK_OUT_SUBMODULE = `
git -C "$PARENT" submodule --quiet init 2> /dev/null || true
${UNPACK}
git checkout --quiet --force --detach "$COMMIT"
`;

/**
 * Puts a commit into a sandbox that already has the `known` ones, with its history, its submodules, its Git LFS files
 * and the base's tags.
 */
export async function checkOut(context: SetupContext, sandbox: Sandbox, checkout: Checkout, known: string[]) {
  const { repository, signal, author = { name: "Foreman", email: "foreman@localhost" } } = context;
  const { base, commit, branch, also = [], omit = [] } = checkout;
  const isOmitted = picomatch(
    omit.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
  const commits = [...new Set([commit, base, ...also])];
  const [tags, shallow] = await Promise.all([
    tagsOf(repository, base),
    shallowEnds(repository, commits),
    carryLargeFiles(context, sandbox, { folder: ".", commit, known, isOmitted }, signal),
  ]);
  const refs = [
    ...commits.map((id) => ({ ref: `refs/commits/${id}`, id })),
    { ref: "refs/remotes/origin/base", id: base },
    ...tags,
  ];
  const wanted = refs.map(({ id }) => id);
  await sandbox.writeFile(`${sandbox.scratch}/incoming.pack`, await repository.pack(wanted, known));
  const values = {
    FOLDER: ".",
    AUTHOR: author.name,
    EMAIL: author.email,
    SHALLOW: shallow,
    REFS: refs.map(({ ref, id }) => `update ${ref} ${id}\n`).join(""),
    BRANCH: branch,
    COMMIT: commit,
  };
  await script(sandbox, CHECK_OUT, values, signal);

  async function checkOutSubmodules(parent: Source, PARENT: string, at: Omit<Checkout, "branch">, depth: number) {
    for (const submodule of await submodulesAt(parent.repository, at.commit, at.base)) {
      const { commit, url } = submodule;
      const folder = path.posix.join(PARENT, submodule.path);
      if (isOmitted(folder)) continue;
      const head = await sandbox.readFile(`${folder}/.git/HEAD`, { maxBytes: 1000 });
      if (String(head).trim() === commit) continue;
      const finding = async () => {
        if (!url) throw new Error("The base commit does not have it, and only a person may add a submodule.");
        if (depth === SUBMODULE_DEPTH) throw new Error(`It is nested more than ${SUBMODULE_DEPTH} deep.`);
        const found = await parent.submodule?.(submodule);
        if (!found) throw new Error("This clone has not fetched it.");
        return found;
      };
      // Many hold only a theme or documents. Tests that need one fail on both sides, which proves nothing.
      const source = await finding().catch(async (error) => {
        if (isOutage(error) || signal.aborted) throw error;
        const item = `the submodule ${folder}: ${explain(error).replace(/\.$/, "")}`;
        await (context.leftOut ? context.leftOut(item) : context.progress(`Left out ${item}`));
      });
      if (!source) continue;
      await carryLargeFiles(source, sandbox, { folder, commit, known: [], isOmitted }, signal);
      const withoutHistory = await source.repository.pack([`--shallow ${commit}`, commit], []);
      await sandbox.writeFile(`${sandbox.scratch}/incoming.pack`, withoutHistory);
      await script(
        sandbox,
        CHECK_OUT_SUBMODULE,
        { PARENT, FOLDER: folder, SHALLOW: `${commit}\n`, COMMIT: commit },
        signal,
      );
      await checkOutSubmodules(source, folder, { base: commit, commit }, depth + 1);
    }
  }
  await checkOutSubmodules(context, ".", checkout, 0);
}

async function tagsOf(repository: Repository, commit: string) {
  const newest = [`--count=${TAGS}`, "--sort=-creatordate", "--format=%(objectname) %(refname)"];
  const listing = await repository.run(["for-each-ref", `--merged=${commit}`, ...newest, "refs/tags"]);
  return [...listing.matchAll(/^(\w+) (.+)$/gm)].map(([, id = "", ref = ""]) => ({ ref, id }));
}

/** Where the history of a shallow clone ends. */
async function shallowEnds(repository: Repository, commits: string[]): Promise<string> {
  return (await repository.isShallow()) ? repository.run(["rev-list", "--max-parents=0", ...commits]) : "";
}
