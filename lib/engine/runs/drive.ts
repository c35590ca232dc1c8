import { and, eq } from "drizzle-orm";
import { db, fromNow } from "@/db";
import { runs } from "@/db/schema";
import { diskOutage } from "@/lib/base/disk";
import { explain, isDatabaseError } from "@/lib/base/errors";
import { newId } from "@/lib/base/ids";
import { LIMITS } from "@/lib/base/limits";
import { log } from "@/lib/base/log";
import { isOutage } from "@/lib/base/outage";
import { RunFailure } from "@/lib/base/run-failure";
import { settingsFor } from "@/lib/base/settings";
import { env } from "@/lib/base/settings/environment";
import { storage } from "@/lib/base/storage";
import { traced } from "@/lib/base/trace";
import { handBack } from "@/lib/engine/outages/database";
import { waitOut } from "@/lib/engine/outages/runs";
import { procedures, reporter } from "@/lib/engine/slots";
import { withdrawWaits } from "@/lib/engine/waits/of-run";
import { releaseSandboxes } from "@/lib/sandbox";
import { savePointsOf } from "@/lib/setup/save-point";
import { fenced, Interrupt, type Outcome, pauseIfDue, type RunContext, stopFor } from "./context";
import { withdrawRequests } from "./control";
import { isLive } from "./create";
import { dropStaleNotes } from "./handover";
import { whileWorking } from "./in-flight";
import { LEASE_MS, type Ticket } from "./queue";
import { hasBegunToDeliver, whatCameTooLate } from "./too-late";
import { moveRun } from "./transitions";
import { wake } from "./wake";

const HEARTBEAT_MS = 1000;

/** Works on a run in this process until it ends or waits. */
export async function drive(first: Ticket): Promise<void> {
  for (let ticket: Ticket | null = first; ticket; ) ticket = await advance(ticket);
}

/** Works on a run for one engine step. Returns the ticket for the next, or null when there is none to take. */
export async function advance({ runId, lease: ticket, handedOver = false }: Ticket): Promise<Ticket | null> {
  // Taking the lease changes it, so an engine that starts a step twice gets one worker.
  const lease = newId("lease");
  const [run] = await db()
    .update(runs)
    .set({ lease, leaseExpiresAt: fromNow(LEASE_MS), nudged: false })
    .where(and(eq(runs.id, runId), eq(runs.lease, ticket)))
    .returning();
  if (!run) return null;

  return whileWorking(async (abort) => {
    const context: RunContext = {
      run,
      lease,
      settings: await settingsFor(run.repo),
      signal: abort.signal,
      // One engine step does many turns: steps are slow on a long run, yet each must fit a serverless function.
      yieldAt: Date.now() + env().FACTORY_STEP_SECONDS * 1000,
      handedOver,
      isPastStopping: run.stopRequest !== null && (await hasBegunToDeliver(run)),
    };
    let wasCutOff = false;
    const heartbeat = setInterval(async () => {
      if (!(await renewLease(context, abort))) wasCutOff = true;
    }, HEARTBEAT_MS);
    try {
      const outcome = await traced("run", { runId, repo: run.repo, kind: run.kind }, () => work(context));
      if (outcome === "yield") return { runId, lease, handedOver: true };
      if (outcome !== "lost") await conclude(context, outcome);
      else if (wasCutOff) void handBack(context);
    } catch (error) {
      // Nothing could be stored. The lease will lapse, and the queue will hand the run out again.
      if (!(error instanceof Interrupt)) log.error({ runId, error: explain(error) }, "A run was left for recovery");
      if (!(await renewLease(context, abort)) || (await diskOutage())) void handBack(context);
    } finally {
      clearInterval(heartbeat);
    }
    return null;
  });
}

/** False when the database did not answer. */
async function renewLease({ run, lease, isPastStopping }: RunContext, abort: AbortController): Promise<boolean> {
  try {
    const [held] = await db()
      .update(runs)
      .set({ leaseExpiresAt: fromNow(LEASE_MS) })
      .where(and(eq(runs.id, run.id), eq(runs.lease, lease)))
      .returning({ stopRequest: runs.stopRequest });
    if (!held) abort.abort(new Interrupt("lost"));
    else if (held.stopRequest && !isPastStopping) abort.abort(stopFor(held.stopRequest));
    return true;
  } catch (error) {
    log.warn({ runId: run.id, error: explain(error) }, "A lease could not be renewed");
    return false;
  }
}

async function work(context: RunContext): Promise<Interrupt["next"]> {
  try {
    await dropStaleNotes(context);
    pauseIfDue(context);
    if (context.run.recoveries > LIMITS.recoveries) {
      const reason = `Its process ended ${context.run.recoveries} times while it worked. Look at the server's log, then resume it.`;
      return { status: "failed", cause: "crashes", reason };
    }
    return await procedures.get()[context.run.kind](context);
  } catch (thrown) {
    const error = context.signal.aborted ? context.signal.reason : thrown;
    if (error instanceof Interrupt) return error.next;
    // The database failing is no verdict on the run.
    if (isDatabaseError(error)) throw error;
    // A disk that cannot be written shows itself in any number of errors, from git, the sandbox or storage.
    const outage = isOutage(error) ? error : await diskOutage(error);
    // Nothing waits for an outage to end before it stops.
    if (outage && context.run.stopRequest) return stopFor(context.run.stopRequest).next;
    if (outage) return waitOut(context, outage);
    return { status: "failed", cause: error instanceof RunFailure ? error.kind : "error", reason: explain(error) };
  }
}

/** The requester is told first: after a crash between the two, the run ends again and finds its comment. */
async function conclude(context: RunContext, end: Outcome): Promise<void> {
  const late = await whatCameTooLate(context.run, end);
  const reached = { ...end, reason: end.reason + late };
  // Neither may keep a run from ending. A chore removes the sandboxes that are left.
  const carryOn = (error: unknown) => {
    if (error instanceof Interrupt || isDatabaseError(error)) throw error;
    log.error({ runId: context.run.id, error: explain(error) }, "A run's ending was incomplete");
    return reached;
  };
  const outcome = reached.silent ? reached : await reporter.get()(context, reached).catch(carryOn);
  await releaseSandboxes(context.run.id).catch(carryOn);
  const isStored = await fenced(context, async () => {
    const { run } = context;
    if ((await whatCameTooLate(run, end)) !== late) return false;
    const isWoken = isLive(outcome) && (run.nudged || run.stopRequest !== null);
    const standing = isWoken ? ({ status: "queued", cause: null } as const) : outcome;
    const { status, cause } = standing;
    await moveRun(run, { status, cause, reason: explain(outcome.reason), priority: outcome.priority });
    // Whatever it asked for between the stop and noticing it.
    if (status === "stopped") await withdrawRequests(run);
    else if (!isLive(standing)) await withdrawWaits(run.id);
    return true;
  });
  // Someone spoke while the requester was being told, and must hear that it was too late.
  if (!isStored) return conclude(context, end);
  log.info({ runId: context.run.id, status: outcome.status, reason: outcome.reason }, "outcome");
  // A run that stopped or failed can be resumed, so its save points stay.
  if (["delivered", "finished"].includes(outcome.status)) await storage().delete(savePointsOf(context.run.id));
  wake("queue");
  wake("deliveries");
}
