import { MODES, type Repository } from "@/lib/base/git/repository";
import type { Sandbox } from "@/lib/sandbox/types";
import type { Submodule } from "./links";
import { script } from "./script";

/**
 * A commit's submodules, with their addresses as `trusted` has them. A change that could name any address could
 * have the courier fetch it any repository that Foreman can read. `url` is empty for one that `trusted` lacks.
 */
export async function submodulesAt(repository: Repository, commit: string, trusted: string): Promise<Submodule[]> {
  const linksAt = async (at: string) => (await repository.entriesAt(at)).filter(({ mode }) => mode === MODES.submodule);
  const links = await linksAt(commit);
  if (links.length === 0) return [];
  const file = (await repository.filesAt(trusted)).get(".gitmodules");
  const listing = file ? await repository.run(["config", "--null", "--list", "--no-includes", "--blob", file]) : "";
  const settings = new Map(listing.split("\0").map((entry) => entry.split("\n") as [string, string]));
  const old = new Set((await linksAt(trusted)).map(({ path }) => path));
  return links.flatMap(({ path, id }) => {
    const key = [...settings].find(([key, value]) => key.endsWith(".path") && value.replace(/\/$/, "") === path)?.[0];
    const name = key?.slice("submodule.".length, -".path".length) ?? path;
    const url = settings.get(`submodule.${name}.url`) ?? "";
    // Git leaves these empty too.
    const isLeftOut = settings.get(`submodule.${name}.update`) === "none" || (!url && old.has(path));
    return isLeftOut ? [] : [{ name, path, url, commit: id }];
  });
}

export async function hasSubmodules(repository: Repository, commits: string[]): Promise<boolean> {
  const listings = await Promise.all(commits.map((commit) => repository.filesAt(commit)));
  return listings.some((files) => files.has(".gitmodules"));
}

// It goes by the index and not by .gitmodules, so that a repository which was cloned into the checkout is seen too.
const CHANGED = `git status --porcelain=v2 --untracked-files=no --ignore-submodules=none | LC_ALL=C sed -nE 's/^1 .. S(.M.|..U|C..) ([^ ]+ ){5}//p'
git submodule --quiet foreach '[ -z "$(git status --porcelain)" ] || echo "$displaypath"' 2>/dev/null || true`;

/** Only a submodule's commit id is part of a change, so work inside one would be lost without a word. */
export async function refuseWorkInSubmodules(sandbox: Sandbox, signal: AbortSignal): Promise<void> {
  const [changed] = (await script(sandbox, CHANGED, {}, signal)).split("\n");
  if (changed)
    throw new Error(
      `Refused: ${changed} is a submodule, and a change inside it belongs to another repository. Undo it, and name it in known_limitations.`,
    );
}
