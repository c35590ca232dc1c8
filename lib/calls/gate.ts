import { eq } from "drizzle-orm";
import { db, exclusively, now } from "@/db";
import { type Call, calls, type Trust } from "@/db/schema";
import { newId } from "@/lib/ids";
import { type Circumstances, decide } from "@/lib/policy/decide";
import { emit } from "@/lib/runs/events";
import { env } from "@/lib/settings/environment";
import type { Effect } from "./effect";
import { execute } from "./execute";
import { readPolicy } from "./policy";

/** Who is asking, as intake stamped it. */
export interface Caller {
  repo: string;
  runId: string | null;
  principal: string;
  trust: Trust;
  circumstances?: Partial<Circumstances>;
  /** Runs in the transaction that records the intent, and throws if the caller has lost the right to act. */
  fence?(): Promise<void>;
}

export type Receipt<Result> = Omit<Call, "result"> & { result: Result | null };

const STATUS_BY_DECISION = { run: "running", park: "pending", deny: "denied" } as const;

/**
 * The one way to write to the outside. It records the intent, asks the policy, and runs, parks or denies.
 * Asking again with the same key returns the same call, and finishes it if it was cut short or failed.
 */
export async function passGate<Args, Result>(
  caller: Caller,
  effect: Effect<Args, Result>,
  args: Args,
  key: string,
): Promise<Receipt<Result>> {
  const { call, triedBefore } = await recordIntent(caller, effect.tool, args, `${caller.repo}:${key}`);
  if (call.status !== "running") return call as Receipt<Result>;
  const receipt = await execute(effect, call, { triedBefore });
  await announce(receipt);
  return receipt as Receipt<Result>;
}

function recordIntent(caller: Caller, tool: string, args: unknown, key: string) {
  return exclusively(`call:${key}`, async () => {
    await caller.fence?.();
    const [earlier] = await db().select().from(calls).where(eq(calls.key, key));
    if (earlier && !["approved", "running", "failed", "denied"].includes(earlier.status)) {
      return { call: earlier, triedBefore: false };
    }

    const { repo, runId, principal, trust } = caller;
    const { FACTORY_LABEL: triggerLabel, FACTORY_BRANCH_PREFIX: branchPrefix } = env();
    const circumstances = { triggerLabel, branchPrefix, ...caller.circumstances };
    const request = { ...circumstances, tool, args: earlier?.args ?? args, trust };
    const decision = decide((await readPolicy()).policy, request);
    // An approval answers a park, but it never outranks a denial that came later.
    const status = decision.kind === "park" && earlier?.decidedBy ? "running" : STATUS_BY_DECISION[decision.kind];
    const verdict = {
      decision: decision.kind,
      status,
      reason: decision.kind === "run" ? null : decision.reason,
      startedAt: status === "running" ? now : undefined,
    };
    const [call] = await db()
      .insert(calls)
      .values({ id: newId("call"), key, repo, runId, tool, args, principal, trust, circumstances, ...verdict })
      .onConflictDoUpdate({ target: calls.key, set: verdict })
      .returning();
    if (!call) throw new Error(`The call to ${tool} was not stored.`);
    if (status !== "running") await announce(call);
    return { call, triedBefore: Boolean(earlier?.startedAt) };
  });
}

export async function announce({ id, runId, repo, tool, status, reason }: Call): Promise<void> {
  if (runId) await emit({ id: runId, repo }, { type: "call", callId: id, tool, status, reason });
}
