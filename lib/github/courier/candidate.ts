import picomatch from "picomatch";
import type { FileChange } from "@/lib/base/git/repository";
import { storage } from "@/lib/base/storage";
import { defusePlain } from "@/lib/base/text/defuse";
import { identity } from "@/lib/github/credentials";
import { type FilePatch, patchesBetween } from "@/lib/proof/change/patches";
import { git } from "./git";
import { bundleOf, ensureCommit, importBundle, mirror } from "./mirror";
import { secretIn } from "./secret-scan";

/** One commit that proof and review judge. It exists only in the factory's storage until review approves it. */
export interface Candidate {
  commit: string;
  tree: string;
  parents: string[];
  message: string;
  files: FileChange[];
}

export interface SealOptions {
  parents: string[];
  /** What the stored diff is against. */
  base: string;
  /** Makes the message from the one that the implementer committed. `finish` shows how a text would be committed. */
  message(committed: string, finish: (text: string) => string): string;
  protectedPaths: string[];
  signOff: boolean;
}

// A pushed branch runs its own workflow files, with the repository's secrets.
const ALWAYS_PROTECTED = [".github/workflows"];

/**
 * Turns a workspace's bundle into a candidate, or throws the reason why not. Only the final tree is taken: the
 * commit is made here, so no forged author, and no secret that an earlier commit held, can travel with it.
 */
export async function sealCandidate(repo: string, bundle: Buffer, options: SealOptions): Promise<Candidate> {
  const { parents } = options;
  const work = await importBundle(repo, bundle);
  const ownCommits = [`${work}^`, ...parents.map((id) => `^${id}`)];
  const [tree, files, log, patches] = await Promise.all([
    git(repo, ["rev-parse", `${work}^{tree}`]).then((id) => id.trim()),
    ownChanges(repo, parents, work),
    git(repo, ["log", "--reverse", "--no-merges", "-z", "--format=%B", ...ownCommits]),
    patchesBetween(mirror(repo), parents[0] ?? "", work),
  ]);
  if (files.length === 0 && parents.length === 1) throw new Error("There is nothing to push: no file has changed.");
  await refuseUnsafe(files, patches, options);

  const { login, email } = await identity(repo);
  const finish = (written: string) => {
    const text = defusePlain(written)
      .replace(/^(?:signed-off-by|co-authored-by):.*$/gim, "")
      .trim();
    return options.signOff ? `${text}\n\nSigned-off-by: ${login} <${email}>` : text;
  };
  const message = finish(options.message(log.split("\0")[0] ?? "", finish));
  const env = {
    GIT_AUTHOR_NAME: login,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: login,
    GIT_COMMITTER_EMAIL: email,
  };
  const commit = (
    await git(repo, ["commit-tree", tree, ...parents.flatMap((id) => ["-p", id])], { input: `${message}\n`, env })
  ).trim();

  const [sealed, diff] = await Promise.all([
    bundleOf(repo, [commit], parents),
    mirror(repo).diff(options.base, commit),
  ]);
  await storage().put(candidateKey(commit), sealed ?? "");
  await storage().put(diffKey(commit), diff);
  return { commit, tree, parents, message, files };
}

export const candidateKey = (commit: string) => `candidates/${commit}`;
export const diffKey = (commit: string) => `diffs/${commit}`;

/** Makes sure that this machine's mirror holds the candidate. */
export async function loadCandidate(repo: string, { commit, parents }: Candidate): Promise<void> {
  if (await mirror(repo).hasCommit(commit)) return;
  for (const parent of parents) await ensureCommit(repo, parent);
  await importBundle(repo, await storage().get(candidateKey(commit)));
}

/** In a merge, a file that is as either parent has it is not the implementer's work. */
async function ownChanges(repo: string, parents: string[], work: string): Promise<FileChange[]> {
  const [first = [], ...others] = await Promise.all(parents.map((parent) => mirror(repo).changedFiles(parent, work)));
  return first.filter(({ path }) => others.every((changes) => changes.some((change) => change.path === path)));
}

async function refuseUnsafe(files: FileChange[], patches: FilePatch[], { parents, protectedPaths }: SealOptions) {
  const globs = [...ALWAYS_PROTECTED, ...protectedPaths].map((glob) => glob.replace(/^\.?\/|\/$/g, ""));
  const isProtected = picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true, nocase: true },
  );
  const problems = files.flatMap(({ path }) => {
    if (/(?:^|\/)(?:\.git|\.\.)(?:\/|$)/i.test(path)) return [`${path} is not a path that git can check out.`];
    return isProtected(path)
      ? [
          `${path} is protected, so only a person may change it. Restore it, and name the change that it needs in known_limitations.`,
        ]
      : [];
  });

  const own = new Set(files.map(({ path }) => path));
  for (const { path, added } of patches) {
    if (!own.has(path)) continue;
    const secret = await secretIn(path, added);
    if (secret)
      problems.push(`${path} holds ${secret}. Remove it; a test can build a fake one from parts at run time.`);
    if (parents.length > 1 && added.some((line) => line.startsWith("<<<<<<< ")))
      problems.push(`${path} still has conflict markers.`);
  }
  if (problems.length > 0) throw new Error(`Refused, and nothing was pushed.\n${problems.slice(0, 20).join("\n")}`);
}
