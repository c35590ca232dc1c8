import { and, eq } from "drizzle-orm";
import { db, now, transaction } from "@/db";
import { type Run, runs, type Session, sessions } from "@/db/schema";
import { Refusal } from "@/lib/errors";
import { newId } from "@/lib/ids";
import { LIMITS } from "@/lib/limits";
import { closeQuestion, nameOf } from "@/lib/runs/control";
import { createRun, liveRunsOn, type NewRun } from "@/lib/runs/create";
import { readable } from "@/lib/text/readable";
import { keyOf } from "@/lib/threads/key";

export type Message = Pick<NewRun, "id" | "repo" | "source" | "principal" | "trust" | "thread" | "work">;

/** Queues the orchestrator's answer to a message, with its author's trust. Null if that message was seen before. */
export function startTurn(message: Message, { askBeforeWriting }: { askBeforeWriting?: boolean } = {}) {
  const { repo, thread, principal, work } = message;
  return transaction(async (): Promise<Run | null> => {
    const owner = thread.kind === "chat" ? thread.owner : null;
    await db()
      .insert(sessions)
      .values({
        id: newId("session"),
        repo,
        threadKey: keyOf(thread) ?? "",
        title: work.title,
        owner,
        askBeforeWriting,
      })
      .onConflictDoUpdate({ target: [sessions.threadKey, sessions.repo], set: { updatedAt: now, askBeforeWriting } });
    const earlier = (await liveRunsOn(repo, thread)).filter(({ kind }) => kind === "session");
    const run = await createRun({ ...message, kind: "session" });
    if (run) for (const { id } of earlier) await closeQuestion(id, principal, work.request ?? "");
    return run;
  });
}

/** A message that reaches a conversation from somewhere other than its thread, such as the inbox. */
export async function continueSession(
  last: Run,
  from: Pick<Message, "principal" | "trust">,
  text: string,
): Promise<void> {
  const { repo, source, thread } = last;
  if (thread.kind === "chat" && thread.owner !== from.principal)
    throw new Refusal("forbidden", "This is another person's chat.");
  const request = readable(text, LIMITS.githubBodyChars);
  if (!request) throw new Refusal("invalid", "The message is empty.");
  const work = { ...last.work, request, requester: nameOf(from.principal) };
  await startTurn({ repo, source, thread, principal: from.principal, trust: from.trust, work });
}

export async function sessionOf({ repo, threadKey }: Pick<Run, "repo" | "threadKey">): Promise<Session> {
  const [session] = await db()
    .select()
    .from(sessions)
    .where(and(eq(sessions.threadKey, threadKey ?? ""), eq(sessions.repo, repo)));
  if (!session) throw new Error("Its conversation is no longer stored.");
  return session;
}

/** The conversation that a run is part of, if it is a session run. */
export async function sessionOfRun(runId: string | null): Promise<Session | undefined> {
  const [row] = await db()
    .select({ session: sessions })
    .from(runs)
    .innerJoin(sessions, and(eq(sessions.threadKey, runs.threadKey), eq(sessions.repo, runs.repo)))
    .where(and(eq(runs.id, runId ?? ""), eq(runs.kind, "session")));
  return row?.session;
}

export async function updateSession({ id }: Session, changes: Partial<Session>): Promise<void> {
  await db().update(sessions).set(changes).where(eq(sessions.id, id));
}
