import { desc } from "drizzle-orm";
import { db } from "@/db";
import { calls, TRUST_CLASSES, type Trust } from "@/db/schema";
import { visibleTo } from "@/lib/auth/access";
import type { Viewer } from "@/lib/auth/viewer";
import { readPolicy } from "@/lib/calls/policy";
import { documentVersions } from "@/lib/memory/documents";
import { type Circumstances, decide, ruleFor } from "@/lib/policy/decide";
import { DEFAULT_POLICY, type Policy, policySchema } from "@/lib/policy/schema";
import { TOOL_POLICIES } from "@/lib/policy/table";
import { env } from "@/lib/settings/environment";
import type { Wire } from "./list";

const REPLAYED_CALLS = 2000;
const LISTED_CHANGES = 200;
const VERSIONS = 100;

export async function listTools() {
  const { policy } = await readPolicy();
  const items = [...TOOL_POLICIES].map(([name, group]) => ({
    name,
    policy: group,
    rules: Object.fromEntries(TRUST_CLASSES.map((trust) => [trust, ruleFor(policy, name, trust)])),
  }));
  return { items, nextCursor: null };
}

/** What the gate would decide. Nothing is run or stored. */
export async function planCall(tool: string, args: unknown, trust: Trust, ownThread?: number) {
  const { version, policy } = await readPolicy();
  const { FACTORY_LABEL: triggerLabel, FACTORY_BRANCH_PREFIX: branchPrefix } = env();
  const decision = decide(policy, { tool, args, trust, triggerLabel, branchPrefix, ownThread });
  const reason = decision.kind === "run" ? null : decision.reason;
  return { tool, trust, decision: decision.kind, reason, policyVersion: version };
}

export async function policyVersions() {
  const rows = await documentVersions({ kind: "policy", scope: "" }, VERSIONS);
  const items = rows.map(({ version, author, createdAt, content }) => ({
    version,
    author,
    createdAt,
    policy: policySchema.parse(content.value),
  }));
  return { items, nextCursor: null, defaults: DEFAULT_POLICY };
}

export type PolicyVersion = Wire<Awaited<ReturnType<typeof policyVersions>>["items"][number]>;

/** Decides the latest calls again, under the policy in force and under a draft, and lists those that differ. */
export async function replayCalls(viewer: Viewer, draft: Policy) {
  const { policy } = await readPolicy();
  const { id, runId, repo, tool, args, trust, circumstances, createdAt } = calls;
  const recorded = await db()
    .select({ id, runId, repo, tool, args, trust, circumstances, createdAt })
    .from(calls)
    .where(visibleTo(viewer, calls.repo))
    .orderBy(desc(calls.position))
    .limit(REPLAYED_CALLS);
  const changes = recorded.flatMap(({ args, circumstances, ...call }) => {
    const request = { ...(circumstances as Circumstances), tool: call.tool, trust: call.trust, args };
    const [from, to] = [decide(policy, request), decide(draft, request)];
    if (from.kind === to.kind) return [];
    return [{ ...call, from: from.kind, to: to.kind, reason: to.kind === "run" ? null : to.reason }];
  });
  return { replayed: recorded.length, changed: changes.length, changes: changes.slice(0, LISTED_CHANGES) };
}

export type Replay = Wire<Awaited<ReturnType<typeof replayCalls>>>;
