import { db } from "@/db";
import { type Endorsement, pullRequests } from "@/db/schema";
import { vendorOf } from "@/lib/agent/models";
import { loadCandidate } from "@/lib/courier/candidate";
import { pushBranch } from "@/lib/courier/remote";
import { askReviewers, openDraft } from "@/lib/github/effects";
import { pullRequestBody } from "@/lib/pulls/body";
import { fenced, type Outcome, pauseIfDue, type RunContext, updateRun } from "@/lib/runs/context";
import { stage, stagesOf } from "@/lib/runs/stages";
import { mustWrite, tryWrite } from "@/lib/runs/write";
import { maskDeep } from "@/lib/text/mask";
import type { Approved, Job } from "./job";

/** The courier's errand: the commit that review approved, and no other, to the run's own branch. */
export async function pushApproved(
  context: RunContext,
  { branch }: Job,
  { candidate }: Approved,
  replaces: string | null,
) {
  await loadCandidate(context.run.repo, candidate);
  await updateRun(context);
  pauseIfDue(context);
  await mustWrite(context, pushBranch, { branch, commit: candidate.commit, replaces }, `push:${candidate.commit}`);
}

export async function endorsementOf({ run }: RunContext, { review }: Approved): Promise<Endorsement> {
  const stages = await stagesOf(run.id);
  const [author, judge] = ["implementer", "reviewer"].map((station) =>
    vendorOf(stages.findLast(({ name }) => name === station)?.model ?? ""),
  );
  return maskDeep({
    summary: review.summary,
    criteria: review.criteria_results,
    sameVendor: (author === judge && author) || null,
  });
}

export async function deliver(context: RunContext, job: Job, approved: Approved): Promise<Outcome> {
  const { run, settings } = context;
  const { candidate, proof } = approved;
  const pull = await stage(context, "delivery", 0, async () => {
    await pushApproved(context, job, approved, null);
    const title = candidate.message.split("\n")[0] ?? job.work.title;
    const endorsement = await endorsementOf(context, approved);
    const body = await pullRequestBody(context, job, approved, endorsement);
    const draft = {
      head: job.branch,
      base: job.baseBranch,
      title,
      body,
    };
    const { number, url } = await mustWrite(context, openDraft, draft, `draft:${candidate.commit}`);
    await fenced(context, async () => {
      await db()
        .insert(pullRequests)
        .values({
          runId: run.id,
          repo: run.repo,
          number,
          url,
          branch: job.branch,
          factoryCommits: [candidate.commit],
          proof,
          endorsement,
        })
        .onConflictDoNothing();
      await updateRun(context, { pullRequestUrl: url });
    });
    if (settings.reviewers.length > 0)
      await tryWrite(context, askReviewers, { number, reviewers: settings.reviewers }, "reviewers");
    return { number };
  });
  return { status: "delivered", reason: `Opened draft pull request #${pull.number}. ${proof.reason}` };
}
