// Installing and building a checkout can take minutes. So the next station's is made while the step before it works.

import { LRUCache } from "lru-cache";
import { fingerprint } from "@/lib/base/ids";
import { backends } from "@/lib/base/settings/backends";
import { env } from "@/lib/base/settings/environment";
import { singleton } from "@/lib/base/singleton";
import { isHandover, type RunContext } from "@/lib/engine/runs/context";
import { sandboxes } from "@/lib/sandbox";
import type { Sandbox } from "@/lib/sandbox/types";
import type { Checkout } from "@/lib/setup/checkout";
import { openWorkspace } from "./open";
import { recipeFor } from "./recipe";

type Spare = { contents: string; name: string; lease: string };

/** An operator may change the recipe while a spare waits. */
const contentsOf = async (context: RunContext, { base, branch, commit }: Checkout) =>
  fingerprint(base, branch, commit, await recipeFor(context, base));

/** By run, to outlast an engine step. One that nobody takes goes with the run's other sandboxes. */
const spares = () => singleton("spares", () => new LRUCache<string, Spare>({ max: 500 }));

async function spareWith({ run, lease, handedOver }: RunContext, contents: string): Promise<Sandbox | null> {
  const spare = spares().get(run.id);
  // While the run was not at work, a chore may have begun to delete it.
  const isWhole = spare && (spare.lease === lease || handedOver);
  return isWhole && spare.contents === contents ? sandboxes().get(spare.name) : null;
}

/** Does `work`, and opens a workspace beside it for `takeWorkspace`. */
export async function withSpareWorkspace<Result>(context: RunContext, checkout: Checkout, work: () => Promise<Result>) {
  // On Vercel an idle sandbox is paid for, and uses up its life.
  if (backends(env()).sandbox !== "local") return work();
  const contents = await contentsOf(context, checkout);
  if (await spareWith(context, contents)) return work();
  const abandoned = new AbortController();
  const signal = AbortSignal.any([context.signal, abandoned.signal]);
  const opening = openWorkspace({ ...context, signal }, checkout).then(
    ({ name }) => spares().set(context.run.id, { contents, name, lease: context.lease }),
    // The station that needs it will meet the same trouble, and report it.
    () => {},
  );
  try {
    return await work();
  } catch (error) {
    if (!isHandover(error)) abandoned.abort(error);
    throw error;
  } finally {
    await opening;
  }
}

/** The run's spare if it holds this checkout, and else a new workspace. */
export async function takeWorkspace(context: RunContext, checkout: Checkout): Promise<Sandbox> {
  const spare = await spareWith(context, await contentsOf(context, checkout));
  spares().delete(context.run.id);
  return spare ?? openWorkspace(context, checkout);
}
