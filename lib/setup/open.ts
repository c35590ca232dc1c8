import type { Sandbox } from "@/lib/sandbox/types";
import { type Checkout, checkOut } from "./checkout";
import { createSandbox, orDelete, type SetupContext } from "./context";
import { dependenciesAt } from "./dependencies";
import { isSetupFailure } from "./failure";
import { runStep } from "./prepare";
import type { Recipe } from "./recipe";
import { script } from "./script";
import { ensureSnapshot, originOf, relocate } from "./snapshot";

/**
 * A new sandbox with the commit checked out, the recipe's toolchains and the base's dependencies. Nothing in it is
 * built. It throws a `SetupFailure` when the base cannot be set up. The caller deletes the sandbox.
 *
 * `purpose` tells it from the caller's other sandboxes, so that a later step finds it again.
 */
export async function openCheckout(context: SetupContext, recipe: Recipe, checkout: Checkout, purpose: string) {
  const snapshot = await ensureSnapshot(context, recipe, checkout.base);
  return context.steps.sandboxOnce(purpose, async () => (await copyOf(context, snapshot, recipe, checkout)).sandbox);
}

async function copyOf(context: SetupContext, snapshot: string, recipe: Recipe, checkout: Checkout) {
  const sandbox = await createSandbox(context, recipe, snapshot);
  return orDelete(context, sandbox, async () => {
    const { commit, cwd, wasStripped } = await originOf(sandbox);
    const isKnown =
      commit === checkout.base || (/^[\da-f]+$/.test(commit) && (await context.repository.hasCommit(commit)));
    await relocate(context, sandbox, cwd);
    await checkOut(context, sandbox, { ...checkout, omit: recipe.omit }, isKnown ? [commit] : []);
    return { sandbox, wasStripped };
  });
}

/**
 * A built checkout for someone to work in. No verdict rests on it, so it is installed again only if something is
 * missing, and one that does not build is handed over as it is: mending that may be the work.
 */
export async function openForWork(context: SetupContext, recipe: Recipe, checkout: Checkout, purpose: string) {
  const { steps, signal } = context;
  const snapshot = await ensureSnapshot(context, recipe, checkout.base);
  let wasStripped = true;
  const sandbox = await steps.sandboxOnce(`${purpose}:${snapshot}`, async () => {
    const copy = await copyOf(context, snapshot, recipe, checkout);
    wasStripped = copy.wasStripped;
    return copy.sandbox;
  });
  await orDelete(context, sandbox, async () => {
    const reinstall = recipe.reinstall && (await steps.once(`${sandbox.name}:stripped`, async () => wasStripped));
    await buildCheckout(context, sandbox, { ...recipe, reinstall }, checkout).catch((error) =>
      isSetupFailure(error) ? context.progress(error.message) : Promise.reject(error),
    );
    if (recipe.build) await script(sandbox, "git reset --quiet --hard", {}, signal);
  });
  return sandbox;
}

/** Makes an opened checkout ready for its checks. A `SetupFailure` here is about this commit, and not the base. */
export async function buildCheckout(context: SetupContext, sandbox: Sandbox, recipe: Recipe, checkout: Checkout) {
  if (recipe.reinstall || (await changesDependencies(context, checkout))) {
    await runStep(context, sandbox, recipe, "install");
  }
  await runStep(context, sandbox, recipe, "build");
}

async function changesDependencies({ repository }: SetupContext, { base, commit }: Checkout): Promise<boolean> {
  if (base === commit) return false;
  const [before, after] = await Promise.all([base, commit].map((each) => dependenciesAt(repository, each)));
  return before !== after;
}
