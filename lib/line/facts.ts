// A run can wait for days. These check that what its trigger assumed is still true, each time that it goes on.
import { setTimeout as sleep } from "node:timers/promises";
import { and, desc, eq, isNotNull, lte, max, not } from "drizzle-orm";
import { db } from "@/db";
import { calls, deliveries, outages, type Run } from "@/db/schema";
import { Outage, type Service } from "@/lib/base/outage";
import { isOngoing } from "@/lib/engine/outages";
import { Interrupt, pauseIfDue, type RunContext, updateRun } from "@/lib/engine/runs/context";
import { emit } from "@/lib/engine/runs/events";
import { outputOf, stagesOf } from "@/lib/engine/runs/stages";
import { github, orNull } from "@/lib/github/client";
import { mirror } from "@/lib/github/courier/mirror";
import { fetchBranch, pushBranch, remoteBranches } from "@/lib/github/courier/remote";
import { openDraft } from "@/lib/github/effects";
import { issueFacts } from "@/lib/github/issues";
import { closedInLinearAt } from "@/lib/linear/issues";
import * as exits from "./exits";
import { firstFree, repositoryOf } from "./footing";
import type { Footing } from "./job";

const POLL_MS = 100;

/** Stopped and not finished, so that its work is kept and it can be resumed if things change back. */
async function standDown({ run }: RunContext, why: string): Promise<never> {
  const hasBegun = (await stagesOf(run.id)).length > 0;
  const reason = hasBegun ? `${why} The work so far is kept.` : why;
  throw new Interrupt({
    status: "stopped",
    cause: "overtaken",
    reason,
    silent: !hasBegun && run.thread.kind === "github",
  });
}

const triesOf = ({ id }: Run, { name }: { name: string }) =>
  db()
    .select()
    .from(calls)
    .where(and(eq(calls.runId, id), eq(calls.tool, name), isNotNull(calls.startedAt)))
    .orderBy(desc(calls.position));

/** Once its draft exists, even unrecorded, nothing that has changed can make a run take it back. */
async function hasOpenedDraft(run: Run): Promise<boolean> {
  const [last] = await triesOf(run, openDraft);
  if (!last || last.status === "succeeded" || typeof openDraft.find !== "function") return last !== undefined;
  return (await openDraft.find(last.args as never, last)) !== null;
}

/** For each start and resume of the line. */
export async function readFactsAgain(context: RunContext): Promise<void> {
  const { run } = context;
  if (context.handedOver || (await hasOpenedDraft(run))) return;
  await requireStillWanted(context);
  const footing = await outputOf<Footing>(run.id, "checkout");
  if (footing) await baseFor(context, footing, await remoteBranches(run.repo));
}

/** The issue is open, and no other pull request closes it. */
async function requireStillWanted(context: RunContext): Promise<void> {
  const { run } = context;
  const { repo, thread, work } = run;
  // People do ask for work on an issue that is marked done, so only a later closing counts.
  const closedAt = thread.kind === "linear" && thread.issueId && (await closedInLinearAt(thread.issueId));
  if (closedAt && closedAt > run.createdAt) await standDown(context, "The issue was closed in Linear.");
  if (!work.issue) return;

  const { rest, at } = github(repo);
  const issue = await orNull(rest.issues.get({ ...at, issue_number: work.issue }));
  // GitHub follows an issue to the repository that it was moved to, where it has another number.
  if (issue?.number !== work.issue) await standDown(context, "The issue was deleted, or moved to another repository.");
  if (issue?.state !== "open") await standDown(context, "The issue was closed.");
  const { closedBy: rival } = await issueFacts(repo, work.issue);
  if (!rival) return;
  if (run.branch === null) throw new Interrupt(exits.alreadyInHand(rival));
  await standDown(context, `Pull request #${rival.number} now closes this issue: ${rival.url}`);
}

/** For a follow-up. */
export async function requireStillOpen({ run }: RunContext, number: number) {
  const { rest, at } = github(run.repo);
  const { data: live } = await rest.pulls.get({ ...at, pull_number: number });
  if (live.state === "open") return live;
  const reason = "The pull request is no longer open.";
  const hasWork = (await stagesOf(run.id)).some(({ name }) => name === "implementer");
  throw new Interrupt({ status: hasWork ? "stopped" : "finished", cause: "overtaken", reason });
}

/** For the Deliver stage. The change goes to a base that still holds what it was built on, from a branch that is its own. */
export async function destinationOf(
  context: RunContext,
  footing: Footing,
): Promise<Pick<Footing, "branch" | "baseBranch">> {
  const { run } = context;
  const [draft] = await triesOf(run, openDraft);
  if (draft && (await hasOpenedDraft(run))) {
    const { head, base } = draft.args as { head: string; base: string };
    return { branch: head, baseBranch: base };
  }
  const [remote] = await Promise.all([remoteBranches(run.repo), requireStillWanted(context)]);
  const baseBranch = await baseFor(context, footing, remote);
  return { baseBranch, branch: await branchFor(context, footing, remote) };
}

async function baseFor(context: RunContext, { baseBranch, base }: Footing, remote: Map<string, string>) {
  const { run, settings, signal } = context;
  if (remote.get(baseBranch) === base) return baseBranch;
  const isGone = !remote.has(baseBranch);
  const configured = settings.baseBranch && remote.has(settings.baseBranch) ? settings.baseBranch : null;
  // A branch that was renamed, or merged and deleted, lives on in the usual base.
  const heir = isGone ? (configured ?? (await repositoryOf(run.repo)).defaultBranch) : baseBranch;
  const tip = await fetchBranch(run.repo, heir, signal);
  if ((await mirror(run.repo).hasCommit(base)) && (await mirror(run.repo).isAncestor(base, tip))) return heir;
  const what = isGone
    ? "no longer exists"
    : "was rewritten, so a pull request would bring back commits that were removed";
  return standDown(
    context,
    `The base branch ${baseBranch} ${what}. Retry from the checkout to start from today's code.`,
  );
}

async function branchFor(context: RunContext, footing: Footing, remote: Map<string, string>): Promise<string> {
  const { run } = context;
  const branch = run.branch ?? footing.branch;
  const pushes = (await triesOf(run, pushBranch)).map(({ args, result, status }) => ({
    ...(args as { branch: string; commit: string }),
    ...(result as { commit: string } | null),
    status,
  }));
  const own = pushes.filter((push) => push.branch === branch);
  const tip = remote.get(branch);
  if (tip ? own.some(({ commit }) => commit === tip) : own.every(({ status }) => status !== "succeeded")) return branch;
  const free = firstFree(footing.branch, [...remote.keys(), ...pushes.map((push) => push.branch), branch]);
  await updateRun(context, { branch: free });
  await emit(run, { type: "note", text: `Someone else has changed the branch ${branch}, so this goes to ${free}.` });
  return free;
}

/** Waits until all that had reached Foreman about the run's thread is decided, since any of it may be a stop. */
export async function hearThreadOut(context: RunContext): Promise<void> {
  const { repo, threadKey, thread } = context.run;
  const isUndecided = and(
    eq(deliveries.outcome, "pending"),
    not(deliveries.isDeferred),
    eq(deliveries.threadKey, threadKey ?? ""),
    thread.kind === "github" ? eq(deliveries.repo, repo) : undefined,
  );
  // What comes later is not waited for, or a stream of comments could hold the work back for ever.
  const [{ last = null } = {}] = await db()
    .select({ last: max(deliveries.position) })
    .from(deliveries)
    .where(isUndecided);
  if (last === null) return;
  for (;;) {
    const [first] = await db()
      .select({ outage: outages })
      .from(deliveries)
      .leftJoin(outages, and(eq(outages.service, deliveries.outage), isOngoing))
      .where(and(isUndecided, lte(deliveries.position, last)))
      .orderBy(deliveries.position)
      .limit(1);
    if (!first) break;
    if (first.outage) throw new Outage(first.outage.service as Service, first.outage.trouble, first.outage.detail);
    pauseIfDue(context);
    await sleep(POLL_MS);
  }
  await updateRun(context);
  pauseIfDue(context);
}
