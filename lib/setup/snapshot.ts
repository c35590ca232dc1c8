import { Mutex } from "async-mutex";
import { withDeadline } from "@/lib/base/deadline";
import { fingerprint } from "@/lib/base/ids";
import { singleton } from "@/lib/base/singleton";
import type { Sandbox } from "@/lib/sandbox/types";
import { checkOut } from "./checkout";
import { createSandbox, orDelete, type SetupContext, type Steps } from "./context";
import { dependenciesAt } from "./dependencies";
import { isSetupFailure, SetupFailure } from "./failure";
import { runStep } from "./prepare";
import type { Recipe } from "./recipe";
import { script } from "./script";
import { provideToolchains } from "./toolchains";

const KEPT_SNAPSHOTS = 8;
const BRANCH = "foreman-setup";

// Only dependencies stay. Whatever else the install made may be built from this commit's source.
const STRIP = `
keep=(-e node_modules -e '.pnp.*' -e .yarn -e vendor/bundle -e .bundle)
while IFS= read -r -d '' file; do keep+=(-e "\${file:1:\${#file}-12}"); done < <(
  find . -maxdepth 4 \\( -name node_modules -o -name .git \\) -prune -o -name pyvenv.cfg -print0)
git clean -ffdx "\${keep[@]}" > "$SCRATCH/stripped"
[ ! -e .gitmodules ] || git submodule --quiet foreach --recursive git clean -ffdx -e node_modules >> "$SCRATCH/stripped" || true
find . -name .git -prune -o -name node_modules -prune -exec sh -c 'rm -rf "$1/.cache" "$1/.vite" "$1/.tmp"' sh {} \\;
git checkout --quiet --detach
git branch --quiet -D ${BRANCH}
printf '%s\\n' "$(git rev-parse HEAD)" "$PWD" "$([ ! -s "$SCRATCH/stripped" ] || echo stripped)" > "$SCRATCH/snapshot"
`;

// These are second copies of what is in node_modules, and every sandbox would have to copy them.
const DROP_DOWNLOADS = "rm -rf ~/.npm/_cacache ~/.cache/yarn ~/.cache/pnpm*";

// Virtualenvs and package managers' launchers hold the path at which they were made. Left alone, a copy at another
// path would import the files of the sandbox that it was copied from.
const RELOCATE = `
export FROM="\${OLD%/*}/" TO="\${PWD%/*}/"
{ git ls-files -z --others --directory; printf '%s\\0' "$SCRATCH"; } > "$TMPDIR/installed"
{ xargs -0 rg --no-config -uu --files-with-matches --null --fixed-strings -e "$FROM" -- < "$TMPDIR/installed" || true; } |
  xargs -0 perl -pi -e 's/\\Q$ENV{FROM}\\E/$ENV{TO}/g' -- 2>/dev/null
find . -name .git -prune -o -type l -lname "$FROM*" -print0 | while IFS= read -r -d '' link; do
  target=$(readlink "$link"); ln -sfn "$TO\${target#"$FROM"}" "$link"
done
`;

export async function snapshotKey(context: SetupContext, recipe: Recipe, base: string): Promise<string> {
  const { toolchains, folder, install, reinstall, env, omit } = recipe;
  const inputs = await Promise.all([dependenciesAt(context.repository, base), context.sandboxes.hostToolchains()]);
  return fingerprint(context.name, toolchains, folder, install, reinstall, env, omit, inputs);
}

/** A proof opens several sandboxes at once, and each would otherwise run the same failing install in turn. */
const lastFailures = new WeakMap<Steps, { key: string; base: string; error: SetupFailure }>();

/** The key of a snapshot that holds the recipe's toolchains and the base commit's dependencies. It is made once. */
export async function ensureSnapshot(context: SetupContext, recipe: Recipe, base: string): Promise<string> {
  const { sandboxes, steps, signal } = context;
  const key = await snapshotKey(context, recipe, base);
  const building = singleton(`snapshot:${key}`, () => new Mutex()).runExclusive(async () => {
    if (await sandboxes.hasSnapshot(key)) return key;
    signal.throwIfAborted();
    const earlier = lastFailures.get(steps);
    if (earlier?.key === key && earlier.base === base) throw earlier.error;
    // A failure is noted too, or a later step would look for the sandbox that went with it.
    const failure = await steps.once(`setup:${key}:failure`, () =>
      makeSnapshot(context, recipe, base, key).then(
        () => null,
        (error) => (isSetupFailure(error) ? error.toJSON() : Promise.reject(error)),
      ),
    );
    if (failure) {
      const error = new SetupFailure(failure.step, failure.summary, failure.ran);
      lastFailures.set(steps, { key, base, error });
      throw error;
    }
    await sandboxes.pruneSnapshots(KEPT_SNAPSHOTS);
    return key;
  });
  // Another run may be the one that is building it, and a stop must not wait for that.
  return withDeadline(building, { ms: 3 * context.timeoutMs, what: "Setting up", signal });
}

async function makeSnapshot(context: SetupContext, recipe: Recipe, base: string, key: string): Promise<void> {
  const { steps, signal } = context;
  const sandbox = await steps.sandboxOnce(`setup:${key}`, () => createSandbox(context, recipe));
  await orDelete(context, sandbox, async () => {
    await provideToolchains(context, sandbox, recipe);
    await steps.once(`${sandbox.name}:checkout`, () =>
      checkOut(context, sandbox, { base, commit: base, branch: BRANCH, omit: recipe.omit }, []),
    );
    await runStep(context, sandbox, recipe, "install");
    await script(sandbox, STRIP + (recipe.reinstall ? "" : DROP_DOWNLOADS), {}, signal);
    await sandbox.snapshot(key);
  });
}

/** What a copy's snapshot was made from. */
export async function originOf(sandbox: Sandbox) {
  const note = String(await sandbox.readFile(`${sandbox.scratch}/snapshot`, { maxBytes: 10_000 }));
  const [commit = "", cwd = "", stripped] = note.split("\n");
  return { commit, cwd, wasStripped: Boolean(stripped) };
}

export async function relocate({ signal }: SetupContext, sandbox: Sandbox, oldCwd: string): Promise<void> {
  if (oldCwd !== sandbox.cwd) await script(sandbox, `TMPDIR=\${TMPDIR:-/tmp}${RELOCATE}`, { OLD: oldCwd }, signal);
}
