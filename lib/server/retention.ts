import { and, eq, lt, ne, notExists, notInArray, sql } from "drizzle-orm";
import { db, fromNow } from "@/db";
import { artifacts, deliveries, LIVE_STATUSES, pullRequests, runs, sessions } from "@/db/schema";
import { filesOf } from "@/lib/agent/pictures";
import { env } from "@/lib/base/settings/environment";
import { storage } from "@/lib/base/storage";
import { deleteEndedRuns } from "@/lib/engine/runs/create";
import { stagesOf } from "@/lib/engine/runs/stages";
import { candidateKey, diffKey } from "@/lib/github/courier/candidate";
import type { Progress } from "@/lib/line/bench";
import { savePointsOf } from "@/lib/setup/save-point";

const DAY_MS = 24 * 60 * 60_000;
const RUNS_AT_A_TIME = 100;

/** Receipts, documents and the record of what was acted on are kept for good, so nothing old starts again. */
export async function forgetOldRecords(): Promise<void> {
  const { FACTORY_RETENTION_DAYS: days } = env();
  if (!days) return;
  const cutoff = fromNow(-days * DAY_MS);
  await db()
    .delete(deliveries)
    .where(and(lt(deliveries.receivedAt, cutoff), ne(deliveries.outcome, "pending")));

  // An open pull request still needs the runs that made it and have tended it.
  const open = db().select({ id: pullRequests.runId }).from(pullRequests).where(eq(pullRequests.state, "open"));
  const isSpent = and(
    lt(runs.endedAt, cutoff),
    notInArray(runs.status, [...LIVE_STATUSES]),
    notInArray(runs.id, open),
    notInArray(sql`coalesce(${runs.parentId}, '')`, open),
  );
  const spent = await db().select({ id: runs.id }).from(runs).where(isSpent).limit(RUNS_AT_A_TIME);
  // Files first: after a crash between the two, the row still names them.
  for (const { id } of spent) await forgetFiles(id);
  await deleteEndedRuns(spent.map(({ id }) => id));
  const turns = db()
    .select({ id: runs.id })
    .from(runs)
    .where(and(eq(runs.threadKey, sessions.threadKey), eq(runs.repo, sessions.repo)));
  await db()
    .delete(sessions)
    .where(and(lt(sessions.updatedAt, cutoff), notExists(turns)));
}

async function forgetFiles(runId: string): Promise<void> {
  const commits = (await stagesOf(runId)).flatMap(({ state }) => {
    const { candidate, replaced = [] } = state as Progress;
    return candidate ? [candidate.commit, ...replaced] : [];
  });
  const saved = await db().select({ id: artifacts.id }).from(artifacts).where(eq(artifacts.runId, runId));
  const keys = [...commits.map(candidateKey), ...commits.map(diffKey), ...saved.map(({ id }) => `artifacts/${id}`)];
  for (const key of [savePointsOf(runId), filesOf(runId), ...keys]) await storage().delete(key);
}
