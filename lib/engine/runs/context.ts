import { and, eq } from "drizzle-orm";
import { changedColumns, db, now, transaction } from "@/db";
import { type Run, runs, type Stage, type Standing } from "@/db/schema";
import type { Settings } from "@/lib/base/settings";
import type { RunChanges } from "./transitions";

/** How a stretch of work ends: for good, or until something wakes the run. */
export type Outcome = Standing & {
  /** One or two plain sentences. */
  reason: string;
  /** More for the requester, as Markdown that is safe to post. */
  detail?: string;
  /** Set when the requester must be notified, so it is posted as a new message, once for each key. */
  reply?: { key: string; body: string };
  /** The requester is told nothing. */
  silent?: boolean;
  /** The run's place in the queue, when triage has just found it. */
  priority?: number;
};

/** Unwinds a run from wherever it is. `yield` ends only this engine step; `lost` means that another has the run. */
export class Interrupt extends Error {
  constructor(readonly next: Outcome | "yield" | "lost") {
    super(typeof next === "string" ? next : next.reason);
  }
}

export const isHandover = (error: unknown) => error instanceof Interrupt && error.next === "yield";

export const stopFor = (reason: string) => new Interrupt({ status: "stopped", cause: "requested", reason });

/** What a run's work has while it holds the lease. */
export interface RunContext {
  /** Kept current by `updateRun`. */
  readonly run: Run;
  readonly settings: Settings;
  readonly lease: string;
  /** Aborts with an `Interrupt` when the run is stopped, the lease is lost or the server shuts down. */
  readonly signal: AbortSignal;
  /** When this engine step should hand over to the next. */
  readonly yieldAt: number;
  /** The previous step handed over cleanly, so its sandboxes are as the transcript says. */
  readonly handedOver: boolean;
  /** It was stopped after it began to deliver, so it finishes that first. */
  readonly isPastStopping?: boolean;
  /** The innermost stage that is at work. */
  stage?: Stage;
}

/** What others write to a run while it works. */
const FROM_OUTSIDE = {
  stopRequest: runs.stopRequest,
  stoppedBy: runs.stoppedBy,
  stopsQuietly: runs.stopsQuietly,
  nudged: runs.nudged,
  work: runs.work,
  title: runs.title,
};

/** Changes the run, unless another process has taken it. */
export async function updateRun(context: RunContext, changes: RunChanges = {}): Promise<void> {
  const [run] = await db()
    .update(runs)
    .set({ ...changes, updatedAt: now })
    .where(and(eq(runs.id, context.run.id), eq(runs.lease, context.lease)))
    .returning({ ...FROM_OUTSIDE, ...changedColumns(runs, changes) });
  if (!run) throw new Interrupt("lost");
  Object.assign(context.run, run);
}

/** A transaction that commits only while the lease is ours. */
export function fenced<Result>(context: RunContext, work: () => Promise<Result>): Promise<Result> {
  return transaction(async () => {
    await updateRun(context);
    return work();
  });
}

/** Called between units of work, where it is safe to stop or to hand over. */
export function pauseIfDue(context: RunContext): void {
  context.signal.throwIfAborted();
  if (context.run.stopRequest && !context.isPastStopping) throw stopFor(context.run.stopRequest);
  if (Date.now() > context.yieldAt) throw new Interrupt("yield");
}
