import type { Telling } from "@/lib/agent/pictures";
import { shortSha } from "@/lib/base/text/clip";
import { bullets, compose, section } from "@/lib/base/text/compose";
import type { RunContext } from "@/lib/engine/runs/context";
import { stage } from "@/lib/engine/runs/stages";
import { loadCandidate } from "@/lib/github/courier/candidate";
import { mirror } from "@/lib/github/courier/mirror";
import { type Review, reviewer } from "@/stations/reviewer";
import { caveatsOf, findingsOf, jobSections, proofSection, subjectOf } from "./brief";
import { picturesSection } from "./browser/compare";
import { picturesOf } from "./browser/remarks";
import { diffSections } from "./context/diff";
import { withSandbox } from "./desk";
import type { Attempt, Job } from "./job";
import { runStation } from "./station";
import { recipeSection } from "./workspace/recipe";
import { takeWorkspace } from "./workspace/spare";

export function review(context: RunContext, job: Job, round: number, attempt: Attempt): Promise<Review> {
  const { candidate } = attempt;
  const open = async () => {
    await loadCandidate(context.run.repo, candidate);
    return takeWorkspace(context, { base: job.base, commit: candidate.commit, branch: job.branch });
  };
  return stage(context, "reviewer", round, (current) =>
    withSandbox(context, current, open, (sandbox) =>
      runStation(context, current, reviewer, {
        sandbox,
        branches: job,
        subject: subjectOf(job, candidate),
        brief: () => briefFor(context, job, attempt),
        objection: (submitted) => contradictionIn(submitted, job.criteria),
      }),
    ),
  );
}

async function briefFor(context: RunContext, job: Job, attempt: Attempt): Promise<Telling> {
  const { change, candidate, proof, earlierReviews, comparisons } = attempt;
  const isUnprovenFix = ["bug", "security"].includes(job.triage.type) && proof.verdict !== "proven";
  const replies = change.replies.map(({ comment_id, reply }) => `To comment ${comment_id}: ${reply}`);
  const text = compose(
    jobSections(job),
    section(
      "assignment",
      job.assignment && `${job.assignment}\n\nThe last commit, ${shortSha(candidate.commit)}, is the answer to this.`,
    ),
    section("acceptance_criteria", bullets(job.criteria)),
    ...earlierReviews.map((earlier) => section("your_earlier_review", findingsOf(earlier))),
    section("implementer_claims", compose(caveatsOf(change), ...replies)),
    await recipeSection(context, job.base),
    proofSection(proof),
    isUnprovenFix &&
      "This is a bug fix that is not proven: no test was seen to fail without it. Decide whether one could have been written.",
    picturesSection(comparisons),
    diffSections(await mirror(context.run.repo).diff(job.base, candidate.commit)),
  );
  return { text, pictures: picturesOf(comparisons) };
}

const gist = (criterion: string) => criterion.toLowerCase().replace(/^\s*(?:-|\d+[.)])\s+|[\s`.]/g, "");

/** A verdict must follow from its own findings. */
function contradictionIn({ verdict, criteria_results, blocking_findings }: Review, criteria: string[]): string | null {
  const failed = criteria_results.filter(({ pass }) => !pass);
  if (verdict === "reject") return null;
  if (verdict === "request_changes") {
    return failed.length + blocking_findings.length > 0
      ? null
      : "You request changes, so say which in blocking_findings.";
  }
  if (failed.length > 0)
    return `You approve, yet these criteria do not pass:\n${bullets(failed.map(({ criterion }) => criterion))}`;
  if (blocking_findings.length > 0)
    return "You approve, yet you list blocking findings. Request changes, or make them suggestions.";
  const unjudged = criteria.filter(
    (criterion) => !criteria_results.some((result) => gist(result.criterion) === gist(criterion)),
  );
  return unjudged.length > 0
    ? `Judge every criterion, and copy each word for word. Not judged:\n${bullets(unjudged)}`
    : null;
}
