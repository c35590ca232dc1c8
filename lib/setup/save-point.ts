import { diskOutage } from "@/lib/base/disk";
import { explain } from "@/lib/base/errors";
import { LIMITS } from "@/lib/base/limits";
import { isOutage } from "@/lib/base/outage";
import type { Sandbox } from "@/lib/sandbox/types";
import { script } from "./script";

/** Where a workspace stands: its last commit, and its files, committed or not. */
export interface Position {
  head: string;
  tree: string;
}

/** The folder in storage that holds a run's save points. */
export const savePointsOf = (runId: string) => `checkpoints/${runId}`;

/** GitHub takes no larger file. In blocks of 512 bytes, as `find` counts. */
const MAX_FILE_BLOCKS = 100 * 2048;

// Kept before a station can touch them, for REBUILD.
const REMEMBER = `
if [ ! -d "$SCRATCH/git" ]; then
  mkdir -p "$SCRATCH/git/info" .git/info
  touch .git/info/exclude
  cp .git/config .git/HEAD "$SCRATCH/git/"
  if [ -f .git/shallow ]; then cp .git/shallow "$SCRATCH/git/"; fi
  cp .git/info/exclude "$SCRATCH/git/info/"
fi
`;

// It works on a copy of the index, so the implementer's staging area stays as it was. It leaves out what git cannot
// hold or GitHub would refuse: a repository inside the checkout, a huge file, and one that cannot be read.
const CAPTURE = `
export GIT_DIR="$PWD/.git" GIT_WORK_TREE="$PWD" GIT_INDEX_FILE="$SCRATCH/index"
${REMEMBER}
cp -p .git/index "$GIT_INDEX_FILE"
[ ! -e "$GIT_INDEX_FILE.lock" ] || rm "$GIT_INDEX_FILE.lock"
git diff-index --cached -z --no-renames --diff-filter=A "\${KNOWN%% *}" | while read -rd '' entry && IFS= read -rd '' path; do
  if [[ "$entry" = ':000000 160000 '* ]] && ! grep -qsF -- "$path" .gitmodules; then git update-index --force-remove -- "$path"; fi
done
git ls-files -z --others --exclude-standard |
  xargs -0 bash -c '[ $# = 0 ] || find "\${@/#/./}" -prune \\( -type d -o -size +${MAX_FILE_BLOCKS} \\) -print0 || true' find |
  { printf '.\\0'; while IFS= read -rd '' path; do printf ':(exclude,literal)%s\\0' "$path"; done; } > "$SCRATCH/paths"
git add --all --ignore-errors --pathspec-from-file="$SCRATCH/paths" --pathspec-file-nul 2>/dev/null || [ $? = 1 ]
{ git ls-files --others --exclude-standard; git diff-files --name-only --ignore-submodules; } | sed -n '1,20s/^/left out /p'
head=$(git rev-parse --verify HEAD)
tree=$(git write-tree)
if [[ $UNLESS_AT != any && $UNLESS_AT != "$head:$tree" ]]; then
  work=$(git -c user.name=foreman -c user.email=foreman@localhost commit-tree -p HEAD -m work "$tree")
  git update-ref refs/foreman/work "$work"
  git bundle create --quiet "$SCRATCH/work.bundle" refs/foreman/work --not $KNOWN
fi
echo "position $head:$tree"
`;

// A new .git under the files as they are. The station's own commits are lost, and nothing that they held.
const REBUILD = `
rm -rf "$SCRATCH/broken"
mkdir "$SCRATCH/broken"
for kept in modules lfs; do if [ -d ".git/$kept" ]; then mv ".git/$kept" "$SCRATCH/broken/"; fi; done
chmod -R u+rwx .git 2>/dev/null || true
rm -rf .git
git init --quiet --template=
cp -R "$SCRATCH/git/." .git/
cp -R "$SCRATCH/broken/." .git/
git index-pack --stdin < "$SCRATCH/history.pack" > /dev/null
rm "$SCRATCH/history.pack"
git reset --quiet --mixed "\${KNOWN%% *}"
`;

const RESTORE = `
${REMEMBER}
git fetch --quiet --no-tags --no-recurse-submodules "$SCRATCH/work.bundle" +refs/foreman/work:refs/foreman/work
git reset --quiet --hard refs/foreman/work
git reset --quiet --mixed refs/foreman/work^
`;

export interface CaptureOptions {
  known: string[];
  /** A pack of the `known` commits and all before them. */
  history(): Promise<Uint8Array>;
  /** With "any", only the position is wanted. */
  unlessAt?: Position | "any";
  signal: AbortSignal;
}

export interface Captured {
  position: Position;
  /** Its last commit holds the working tree. There is none when the workspace is still at `unlessAt`. */
  bundle: Buffer | null;
  /** The first few paths that are in the checkout and not in the bundle. */
  leftOut: string[];
}

/** The files themselves cannot be saved, and only the station that made them can put that right. */
export class CannotCapture extends Error {}

/** Bundles everything in the workspace since the `known` commits, whatever a station has done to its `.git`. */
export async function capture(sandbox: Sandbox, options: CaptureOptions): Promise<Captured> {
  const { known, signal } = options;
  const unlessOutside = async (error: unknown) => {
    signal.throwIfAborted();
    const outage = isOutage(error) ? error : await diskOutage(error);
    if (outage) throw outage;
  };
  return captureAsItIs(sandbox, options).catch(async (first) => {
    await unlessOutside(first);
    const history = await options.history();
    try {
      await sandbox.writeFile(`${sandbox.scratch}/history.pack`, history);
      await script(sandbox, REBUILD, { KNOWN: known.join(" ") }, signal);
      return await captureAsItIs(sandbox, options);
    } catch (error) {
      await unlessOutside(error);
      throw new CannotCapture(
        `The working tree cannot be saved. Remove what is not part of the change. ${explain(error)}`,
      );
    }
  });
}

async function captureAsItIs(sandbox: Sandbox, { known, unlessAt, signal }: CaptureOptions): Promise<Captured> {
  const previous = typeof unlessAt === "object" ? `${unlessAt.head}:${unlessAt.tree}` : (unlessAt ?? "");
  const output = await script(sandbox, CAPTURE, { KNOWN: known.join(" "), UNLESS_AT: previous }, signal);
  const [, head, tree] = /^position ([\da-f]+):([\da-f]+)$/m.exec(output) ?? [];
  if (!head || !tree) throw new Error("The checkout is no longer a git repository.");
  const found = { position: { head, tree }, leftOut: output.match(/(?<=^left out ).*/gm) ?? [] };
  if (previous === "any" || previous === `${head}:${tree}`) return { ...found, bundle: null };
  const bundle = await sandbox.readFile(`${sandbox.scratch}/work.bundle`, { maxBytes: LIMITS.bundleBytes });
  return { ...found, bundle };
}

export async function restore(sandbox: Sandbox, bundle: Buffer, signal: AbortSignal): Promise<void> {
  await sandbox.writeFile(`${sandbox.scratch}/work.bundle`, bundle);
  await script(sandbox, RESTORE, {}, signal);
}
