import type { Stage } from "@/db/schema";
import { env } from "@/lib/base/settings/environment";
import { fenced, type RunContext } from "@/lib/engine/runs/context";
import { updateStage } from "@/lib/engine/runs/stages";
import { sandboxes } from "@/lib/sandbox";
import type { Sandbox } from "@/lib/sandbox/types";

/**
 * Gives a stage a sandbox of its own. It is kept across a clean hand-over between engine steps. After a crash
 * or a stop a command may have been cut short in it, so it is made again by `open`.
 */
export async function withSandbox<Result>(
  context: RunContext,
  stage: Stage,
  open: () => Promise<Sandbox>,
  work: (sandbox: Sandbox) => Promise<Result>,
): Promise<Result> {
  const name = stage.state.sandbox;
  const kept = typeof name === "string" && context.handedOver ? await sandboxes().get(name) : null;
  if (typeof name === "string" && !kept) await sandboxes().delete(name);
  const sandbox = kept ?? (await open());
  await fenced(context, () => updateStage(stage, { state: { ...stage.state, sandbox: sandbox.name } }));
  const result = await work(sandbox);
  // Removing a checkout can take seconds. If it fails, the sandbox goes with the run's others.
  const deleting = sandboxes()
    .delete(sandbox.name)
    .catch(() => {});
  // A function that has returned is frozen, and the sandbox would go on being paid for.
  if (env().VERCEL) await deleting;
  return result;
}
