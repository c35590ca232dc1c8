import { and, desc, eq, inArray, like } from "drizzle-orm";
import { db } from "@/db";
import { calls, type Run } from "@/db/schema";
import { editComment, type Posted, postComment } from "@/lib/github/effects";
import { newId } from "@/lib/ids";
import type { Outcome, RunContext } from "@/lib/runs/context";
import { holdsOf } from "@/lib/runs/holds";
import { stagesOf } from "@/lib/runs/stages";
import { tryWrite } from "@/lib/runs/write";
import { env, publicUrl } from "@/lib/settings/environment";
import { compose } from "./brief";
import { paragraphs } from "./markdown";

const STEPS = { analyst: "Plan", implementer: "Implement", proof: "Prove", reviewer: "Review" } as const;

const HEADLINES: Record<Outcome["status"], string> = {
  queued: "Queued.",
  parked: "Waiting for a person.",
  waiting: "Waiting for an answer.",
  delivered: "Ready for review.",
  finished: "Finished.",
  stopped: "Stopped.",
  failed: "Foreman could not finish this.",
};

/** A link only where the dashboard has an address that a reader could follow. */
export function runLink({ id }: Pick<Run, "id">): string {
  const { FACTORY_URL, FACTORY_PRACTICE_TOKEN } = env();
  return FACTORY_URL || FACTORY_PRACTICE_TOKEN ? `[Foreman run](${publicUrl()}/runs/${id})` : `Foreman run \`${id}\``;
}

/** Tells the requester which step comes next, unless the run is only passing it again on its way to a later one. */
export async function showProgress(context: RunContext, step: keyof typeof STEPS, round = 0): Promise<void> {
  const stages = await stagesOf(context.run.id);
  if (stages.some((row) => row.name === step && row.round === round && row.status === "done")) return;
  const steps = Object.keys(STEPS);
  const checklist = Object.values(STEPS).map((label, index) => {
    if (index === steps.indexOf(step)) return `- [ ] **${label}**${round > 0 ? ` (revision ${round})` : ""}`;
    return `- [${index < steps.indexOf(step) ? "x" : " "}] ${label}`;
  });
  await setProgress(context, compose("**Foreman is working on this.**", checklist.join("\n")), { create: true });
}

/** Tells the requester how a stretch of work ended. A post that fails shows on the run as a failed call. */
export async function report(context: RunContext, { status, reason, detail, reply }: Outcome): Promise<void> {
  const { thread, id } = context.run;
  if (thread.kind !== "github") return;
  if ((await holdsOf(id)).some((hold) => hold.kind === "security" && hold.status !== "released")) return;
  // An edit notifies nobody, so what must be read is a new comment.
  if (reply) await tryWrite(context, postComment, { number: thread.number, body: reply.body }, `reply:${reply.key}`);
  // A wait before triage is short, and nothing is posted until triage has said that it is safe to.
  const create = !reply && (status !== "queued" || context.run.stage !== null);
  await setProgress(context, compose(`**${HEADLINES[status]}**`, paragraphs(reason), detail), { create });
}

/** Keeps the run's one progress comment up to date. */
async function setProgress(context: RunContext, text: string, { create }: { create: boolean }): Promise<void> {
  const { run } = context;
  if (run.thread.kind !== "github") return;
  const body = `${text}\n\n<sub>${runLink(run)}</sub>`;
  const [last] = await db()
    .select()
    .from(calls)
    .where(
      and(eq(calls.runId, run.id), like(calls.key, "%:progress%"), inArray(calls.status, ["succeeded", "running"])),
    )
    .orderBy(desc(calls.position))
    .limit(1);
  if (!last && !create) return;

  const posted = await tryWrite(context, postComment, { number: run.thread.number, body }, "progress");
  const shown = ((last ?? posted).args as { body: string }).body;
  const isCurrent = shown === body && last?.status !== "running";
  if (posted.result && !isCurrent) {
    await tryWrite(context, editComment, { comment: posted.result as Posted, body }, newId("progress"));
  }
}
