import { RunFailure } from "@/lib/base/run-failure";
import { type Caller, passGate, type Receipt } from "@/lib/engine/calls/gate";
import type { Effect } from "@/lib/engine/calls/tool";
import { fenced, Interrupt, type RunContext, stopFor, updateRun } from "./context";
import { unheardDirections } from "./directions";
import { emit } from "./events";
import { redoFrom } from "./redo";
import { DELIVER_STAGE, hasBegunToDeliver } from "./too-late";

export function callerOf(context: RunContext): Caller {
  const { id, repo, principal, trust, thread } = context.run;
  const circumstances = { ownThread: thread.kind === "github" ? thread.number : undefined };
  return {
    repo,
    runId: id,
    stageId: context.stage?.id,
    principal,
    trust,
    circumstances,
    fence: () => updateRun(context),
  };
}

/** A write that the run can do without. Its receipt says what became of it. */
export function tryWrite<Args, Result>(context: RunContext, effect: Effect<Args, Result>, args: Args, key: string) {
  return passGate(callerOf(context), effect, args, `${context.run.id}:${key}`);
}

/** A write that the run needs. The run parks while it awaits approval, and fails if it cannot happen. */
export async function mustWrite<Args, Result>(
  context: RunContext,
  effect: Effect<Args, Result>,
  args: Args,
  key: string,
): Promise<Result> {
  const caller = { ...callerOf(context), fence: () => unlessOverruled(context) };
  const receipt: Receipt<Result> = await passGate(caller, effect, args, `${context.run.id}:${key}`).catch((error) =>
    error instanceof DirectionUnheard ? reviewAgain(context) : Promise.reject(error),
  );
  if (receipt.status === "succeeded") return receipt.result as Result;
  if (receipt.status === "pending" || receipt.status === "held") {
    throw new Interrupt({ status: "parked", cause: "approval", reason: `Waiting for approval of ${effect.name}.` });
  }
  // Whoever resumed the run since wants the question put again. The old call would refuse it for ever.
  const { decidedAt, status, id } = receipt;
  const isOutdated = decidedAt && context.run.resumedAt && decidedAt <= context.run.resumedAt;
  if (isOutdated && (status === "rejected" || status === "expired"))
    return mustWrite(context, effect, args, `${key}:${id}`);
  throw new RunFailure(
    "write",
    `${effect.name} ${receipt.status === "failed" ? "failed" : `is ${receipt.status}`}: ${receipt.reason}`,
  );
}

/** Runs under the run's lock as the intent is stored, so a stop or a direction comes either before it or after. */
async function unlessOverruled(context: RunContext): Promise<void> {
  await updateRun(context);
  const { run, stage } = context;
  const isUnheard = stage?.name === DELIVER_STAGE && (await unheardDirections(run.id)).length > 0;
  if ((!run.stopRequest && !isUnheard) || (await hasBegunToDeliver(run))) return;
  throw run.stopRequest ? stopFor(run.stopRequest) : new DirectionUnheard("yield");
}

class DirectionUnheard extends Interrupt {}

/** The reviewer can act on any direction: it approves, sends the change back to the implementer, or rejects it. */
async function reviewAgain(context: RunContext): Promise<never> {
  await fenced(context, async () => {
    await redoFrom(context.run.id, "reviewer");
    await emit(context.run, {
      type: "note",
      text: "A direction came after the review, so the change is reviewed again.",
    });
  });
  throw new Interrupt("yield");
}
