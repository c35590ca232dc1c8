import { joinWithNul } from "@/lib/base/git/paths";
import type { Sandbox } from "@/lib/sandbox/types";
import type { SetupContext } from "@/lib/setup/context";
import type { Recipe } from "@/lib/setup/recipe";
import { script } from "@/lib/setup/script";
import { altersManifests, type Change, everyEdit, readChange, testEdits } from "./change";
import { type FilePatch, patchesBetween } from "./change/patches";
import { commitWith } from "./change/trees";
import { doubter } from "./evidence";
import { Locator, type Selection } from "./locate";
import { withNamesOf } from "./matching";
import { durationOf, hasTests, type Run, Tree } from "./tree";

/** A test that hangs on other code must not hold a proof for as long as a whole check may. */
const patienceFor = (run: Run) => 3 * durationOf(run) + 30_000;

const keyOf = (commit: string, name: string) => `proof:${commit}:${name}`;

/** One change under proof: what is known of it, and the trees that are run for it. */
export class Study {
  readonly locator: Locator;
  readonly doubtOf: ReturnType<typeof doubter>;
  /** The base with the change's tests, and the base with all of the change. They differ in its source alone. */
  readonly oldCode: Tree;
  readonly newCode: Tree;
  private readonly trees: Tree[] = [];
  private said = 0;

  static async open(context: SetupContext, recipe: Recipe, base: string, commit: string): Promise<Study> {
    const { repository } = context;
    const candidate = new Tree(context, recipe, { base, commit }, keyOf(commit, "candidate"));
    if (recipe.checks.length > 0) candidate.warm();
    try {
      const [change, patches] = await Promise.all([
        readChange(repository, base, commit),
        patchesBetween(repository, base, commit),
      ]);
      const [old, current] = await Promise.all([
        commitWith(repository, base, testEdits(change, !altersManifests(change))),
        commitWith(repository, base, everyEdit(change)),
      ]);
      return new Study(context, recipe, change, patches, { old, current }, candidate);
    } catch (error) {
      await candidate.close();
      throw error;
    }
  }

  private constructor(
    readonly context: SetupContext,
    readonly recipe: Recipe,
    readonly change: Change,
    readonly patches: FilePatch[],
    readonly commits: { old: string; current: string },
    /** The change as it was handed in. It is built while the diff is read. */
    readonly candidate: Tree,
  ) {
    this.trees.push(candidate);
    this.locator = new Locator(change);
    this.doubtOf = doubter(change, patches);
    // Only one side's checkout writes the changed source, and even its age must not tell the two apart.
    const touch = async (sandbox: Sandbox) => {
      await sandbox.writeFile(`${sandbox.scratch}/changed`, joinWithNul(change.files.map(({ path }) => path)));
      await script(sandbox, 'xargs -0 touch -c -- < "$SCRATCH/changed" 2> /dev/null || true', {}, context.signal);
    };
    this.oldCode = this.tree("old", commits.old, touch);
    this.newCode = this.tree("new", commits.current, touch);
  }

  tree(purpose: string, commit: string, prepare?: (sandbox: Sandbox) => Promise<void>): Tree {
    const tree = new Tree(
      this.context,
      this.recipe,
      { base: this.change.base, commit },
      keyOf(this.change.commit, purpose),
      prepare,
    );
    this.trees.push(tree);
    return tree;
  }

  /** Runs every check in a sandbox that is used for nothing else, and is deleted at once. `next` are built meanwhile. */
  async runClean(tree: Tree, next: Tree[] = []): Promise<Run> {
    const warmNext = () => {
      for (const tree of next) tree.warm();
    };
    const ran = await this.context.steps.once(`${tree.purpose}:ran`, async () => {
      await tree.open();
      warmNext();
      const run = await tree.run(this.recipe.checks);
      tree.close().catch(() => {});
      return run;
    });
    // A later step skips the above, and can delete only the sandboxes that it has found again.
    warmNext();
    return ran;
  }

  once<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    return this.context.steps.once(keyOf(this.change.commit, name), work);
  }

  say(text: string): Promise<void> {
    return this.once(`said:${this.said++}`, async () => this.context.progress(text));
  }

  /** Runs some or all of the tests that `candidate` ran, without the linters around them. */
  async runTests(tree: Tree, candidate: Run, selection: Selection | null): Promise<Run> {
    const suites = new Set(selection?.tests.map(({ suite }) => suite));
    const holds = (check: Run["checks"][number]) =>
      selection ? check.tests.some(({ suite }) => suites.has(suite)) : hasTests(check);
    const last = candidate.checks.findLastIndex(holds);
    // An earlier check without tests may build what they need.
    const mayBuild = (check: Run["checks"][number], index: number) =>
      index < last && !hasTests(check) && !/lint|format|style|type/i.test(check.name);
    const wanted = candidate.checks.filter((check, index) => last < 0 || holds(check) || mayBuild(check, index));
    const names = wanted.map(({ name }) => name);
    const run = await tree.run(
      this.recipe.checks.filter(({ name }) => names.includes(name)),
      {
        selection,
        testsOnly: { redSteps: candidate.checks.flatMap(({ redSteps }) => redSteps) },
        timeoutMs: Math.min(patienceFor(candidate), this.context.timeoutMs),
      },
    );
    return withNamesOf(candidate, run, this.patches);
  }

  /** Deletes the sandboxes once `work` has ended. At a hand-over they stay, since a check is still running in one. */
  async closingAfter<Result>(work: Promise<Result>): Promise<Result> {
    const failure = await work.then(() => null).catch((error) => error);
    const isHandover = this.context.steps.isHandover(failure);
    await Promise.all(this.trees.map((tree) => (isHandover ? tree.settle() : tree.close())));
    return work;
  }
}
