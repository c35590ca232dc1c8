import { and, asc, eq, gt, sql } from "drizzle-orm";
import { db, now, transaction } from "@/db";
import { type CallStatus, events, type Run, type RunStatus, runs } from "@/db/schema";
import { maskDeep } from "@/lib/text/mask";

export type RunEvent =
  | { type: "status"; status: RunStatus; reason: string | null }
  | {
      type: "stage";
      stageId: string;
      name: string;
      round: number;
      status: "running" | "done" | "failed";
      error?: string;
    }
  | {
      type: "turn";
      stageId: string;
      text: string;
      calls: { id: string; name: string; input: unknown }[];
      costUsd: number;
      tokens: number;
    }
  | {
      type: "result";
      stageId: string;
      callId: string;
      name: string;
      output: string;
      isError: boolean;
      durationMs: number;
    }
  | { type: "call"; callId: string; tool: string; status: CallStatus; reason: string | null }
  | { type: "direction"; principal: string; text: string }
  | { type: "note"; stageId?: string; text: string };

export type StoredEvent = RunEvent & { seq: number; createdAt: string };

export function emit(run: Pick<Run, "id" | "repo">, event: RunEvent): Promise<void> {
  return transaction(async () => {
    // The row lock makes events commit in the order of their numbers.
    const [counter] = await db()
      .update(runs)
      .set({ lastEvent: sql`${runs.lastEvent} + 1`, updatedAt: now })
      .where(eq(runs.id, run.id))
      .returning({ seq: runs.lastEvent });
    if (!counter) return;
    await db()
      .insert(events)
      .values({ runId: run.id, repo: run.repo, seq: counter.seq, event: maskDeep(event) });
  });
}

export async function eventsAfter(runId: string, seq: number, limit: number): Promise<StoredEvent[]> {
  const rows = await db()
    .select()
    .from(events)
    .where(and(eq(events.runId, runId), gt(events.seq, seq)))
    .orderBy(asc(events.seq))
    .limit(limit);
  return rows.map(toStoredEvent);
}

export function toStoredEvent({ event, seq, createdAt }: typeof events.$inferSelect): StoredEvent {
  return { ...(event as RunEvent), seq, createdAt: createdAt.toISOString() };
}
