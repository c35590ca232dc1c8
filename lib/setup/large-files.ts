import path from "node:path";
import { explain } from "@/lib/base/errors";
import { isContentOf, newPointers, type Pointer } from "@/lib/base/git/lfs";
import { LIMITS } from "@/lib/base/limits";
import { isOutage } from "@/lib/base/outage";
import type { Sandbox } from "@/lib/sandbox/types";
import { SetupFailure } from "./failure";
import type { Source } from "./links";
import { CannotCapture } from "./save-point";
import { script } from "./script";

// All of Git LFS that a checkout needs: a pointer becomes its file on the way out, and back on the way in.
const FILTER = `
objects=$(git rev-parse --git-common-dir)/lfs
incoming=$(mktemp "$objects/incoming.XXXXXX"); trap 'rm -f "$incoming"' EXIT
cat > "$incoming"
if [ ! -s "$incoming" ] || head -c 100 "$incoming" | grep -qa '^version https://git-lfs'; then
  oid=$(LC_ALL=C sed -n 's/^oid sha256://p' "$incoming" | tr -d '\\r')
  if [ "$1" = smudge ] && [ -f "$objects/$oid" ]; then cat "$objects/$oid"; else cat "$incoming"; fi
elif [ "$1" = smudge ]; then cat "$incoming"
else
  oid=$(shasum -a 256 < "$incoming" | cut -c1-64)
  printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\nsize %d\\n' "$oid" $(wc -c < "$incoming")
  mv "$incoming" "$objects/$oid"
fi
`;

const STORE = `
git init --quiet --template= "$FOLDER"
cd "$FOLDER"
mkdir -p .git/lfs
printf %s "$FILTER" > .git/lfs/filter
for way in clean smudge; do git config filter.lfs.$way "bash -e .git/lfs/filter $way"; done
git config filter.lfs.required true
perl -e 'while (<STDIN>) { ($oid, $size) = split; read(STDIN, $content, $size); open(OUT, ">", ".git/lfs/$oid"); print OUT $content }' < "$SCRATCH/large"
rm "$SCRATCH/large"
`;

const MB = 1024 * 1024;

function refuseTooMuch(pointers: Pointer[]): void {
  const bytes = pointers.reduce((sum, { size }) => sum + size, 0);
  if (bytes <= LIMITS.largeFileBytes) return;
  const [largest] = pointers.toSorted((a, b) => b.size - a.size);
  throw new CannotCapture(
    `The large files come to ${Math.ceil(bytes / MB)} MB, and the limit is ${LIMITS.largeFileBytes / MB} MB. The largest is ${largest?.path}.`,
  );
}

interface Place {
  /** Of the repository or submodule, within the checkout. */
  folder: string;
  commit: string;
  known: string[];
  isOmitted(path: string): boolean;
}

/** Brings a commit's Git LFS files into a sandbox's git directory, ahead of the checkout that needs them. */
export async function carryLargeFiles(source: Source, sandbox: Sandbox, place: Place, signal: AbortSignal) {
  const pointers = await newPointers(source.repository, place.commit, place.known);
  if (!pointers) return;
  const wanted = pointers.filter((pointer) => !place.isOmitted(path.posix.join(place.folder, pointer.path)));
  const fetching = async () => {
    refuseTooMuch(wanted);
    return (await source.largeFiles?.(wanted)) ?? [];
  };
  const contents = await fetching().catch((error) => {
    if (isOutage(error) || signal.aborted) throw error;
    const fix = "If the tests do not need them, add their paths to `omit` in the recipe.";
    throw new SetupFailure("lfs", `The Git LFS files cannot be fetched. ${explain(error)} ${fix}`);
  });
  const parts = [...contents].flatMap(([oid, content]) => [Buffer.from(`${oid} ${content.length}\n`), content]);
  await sandbox.writeFile(`${sandbox.scratch}/large`, Buffer.concat(parts));
  await script(sandbox, STORE, { FOLDER: place.folder, FILTER }, signal);
}

/** The content behind pointers that were made in this sandbox. Those already `read` count only towards the limit. */
export async function* readLargeFiles(sandbox: Sandbox, pointers: Pointer[], read: Set<string>) {
  refuseTooMuch(pointers);
  for (const pointer of pointers) {
    if (read.has(pointer.oid)) continue;
    const content = await sandbox.readFile(`.git/lfs/${pointer.oid}`, { maxBytes: pointer.size + 1 });
    if (!content || !isContentOf(pointer, content))
      throw new CannotCapture(
        `${pointer.path} is only a Git LFS pointer, and its content is not here. Write the file again.`,
      );
    yield { oid: pointer.oid, content };
  }
}
