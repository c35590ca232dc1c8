import { suggest } from "@/lib/agent/memory/suggest";
import { LIMITS } from "@/lib/base/limits";
import { compose } from "@/lib/base/text/compose";
import { type Outcome, type RunContext, updateRun } from "@/lib/engine/runs/context";
import { takePlace } from "@/lib/engine/runs/queue";
import { stage, stagesOf } from "@/lib/engine/runs/stages";
import { type Candidate, loadCandidate } from "@/lib/github/courier/candidate";
import type { Triage } from "@/stations/classifier";
import { analyse } from "./analyse";
import { compare } from "./browser/compare";
import { applyLabels, classify } from "./classify";
import { tellLeftOut } from "./context/left-out";
import { deliver } from "./deliver";
import * as exits from "./exits";
import { readFactsAgain } from "./facts";
import { requireRoomToPush, takeFooting } from "./footing";
import { askForClarity, holdIfSensitive, holdPlanIfRequired, needsPlanApproval } from "./holds";
import { implement } from "./implement";
import type { Approved, Attempt, Footing, Job } from "./job";
import { prove } from "./proving/prove";
import { showing } from "./report";
import { research, researchSection } from "./research";
import { review } from "./review";
import { settleRecipe } from "./workspace/settle";
import { withSpareWorkspace } from "./workspace/spare";

/**
 * The line, from a work item to a draft pull request. It is called again from the top whenever its run
 * continues, and each stage that has finished answers from the database.
 */
export async function line(context: RunContext): Promise<Outcome> {
  await readFactsAgain(context);
  await requireRoomToPush(context);

  let triage = await classify(context, 0);
  for (let round = 1; ; round++) {
    await holdIfSensitive(context, triage);
    await applyLabels(context, triage);
    await tellLeftOut(context);
    if (triage.duplicate_of) return exits.duplicate(triage);
    if (!triage.needs_clarification) break;
    await askForClarity(context, triage, round);
    triage = await classify(context, round);
  }
  if (!triage.actionable && triage.type !== "question") return exits.notActionable(triage);

  await takePlace(context, triage.priority);
  const footing = await takeFooting(context);
  await settleRecipe(context, footing.base);

  const { plan, found } = await showing(context, "analyst", 0, () => investigate(context, footing, triage));
  if (triage.type === "question") return exits.answered(plan);
  await holdPlanIfRequired(context, triage, plan);

  const job = { ...footing, work: context.run.work, triage, plan, research: found, criteria: plan.acceptance_criteria };
  const built = await build(context, job);
  if (built.kind === "unchanged") return exits.unchanged(built.change);
  if (built.kind === "refused") return built.outcome;
  return deliver(context, job, built.approved);
}

async function investigate(context: RunContext, footing: Footing, triage: Triage) {
  const found = triage.research_question ? await research(context, triage.research_question) : undefined;
  const known = compose(
    `It was classified as: ${triage.type}, ${triage.complexity}. ${triage.summary}`,
    found && researchSection(found),
  );
  const isQuestion = triage.type === "question";
  const { base, branch } = footing;
  const next = isQuestion || needsPlanApproval(context, triage) ? undefined : { base, branch, commit: base };
  return { found, plan: await analyse(context, footing, { work: context.run.work, known, isQuestion, next }) };
}

type Built =
  | { kind: "approved"; approved: Approved }
  | { kind: "unchanged"; change: Attempt["change"] }
  | { kind: "refused"; outcome: Outcome };

/** Implement, prove, review; and at most twice more. Follow-ups on an open pull request go through it too. */
export async function build(context: RunContext, job: Job): Promise<Built> {
  let previous: Attempt | undefined;
  let revisions = 0;
  // A follow-up is proved with the whole pull request, whose unguarded lines were asked about when it was made.
  let hasHeardOfUnguarded = job.assignment !== undefined;
  for (let round = 0; ; round++) {
    const { change, candidate } = await showing(context, "implementer", round, () =>
      implement(context, job, round, previous),
    );
    await suggest(context.run, change.brain_notes);
    if (!candidate) return { kind: "unchanged", change };

    const proof = await showing(context, "proof", round, () => proveRound(context, job, round, candidate, previous));
    await updateRun(context, { proof });
    const earlierReviews = [...(previous?.earlierReviews ?? []), ...(previous?.review ? [previous.review] : [])];
    const attempt: Attempt = { change, candidate, proof, earlierReviews, comparisons: [] };
    previous = attempt;

    // Once, and only while a revision is left to undo any harm that the extra round does.
    if (proof.unguarded?.length && !hasHeardOfUnguarded && revisions < LIMITS.reviewRevisions) {
      hasHeardOfUnguarded = previous.wantsTests = true;
      continue;
    }
    if (proof.verdict !== "failed") {
      const judged = await showing(context, "reviewer", round, async () => {
        attempt.comparisons = await compare(context, job, round, candidate, change.pages ?? []);
        return review(context, job, round, attempt);
      });
      if (judged.verdict === "approve") return { kind: "approved", approved: { ...previous, review: judged } };
      if (judged.verdict === "reject") return { kind: "refused", outcome: exits.rejected(judged) };
      previous.review = judged;
      // What a person asked for after the implementer had finished is not held against it.
      if (await heardLateDirection(context.run.id, round)) continue;
    }
    if (revisions++ === LIMITS.reviewRevisions) return { kind: "refused", outcome: exits.revisionsSpent(previous) };
  }
}

function proveRound(context: RunContext, job: Job, round: number, candidate: Candidate, previous?: Attempt) {
  return stage(context, "proof", round, async () => {
    // The last verdict was on another commit.
    await updateRun(context, { proof: null });
    // An implementer that was asked for a test may rightly leave the files as they were.
    if (previous?.wantsTests && previous.candidate.tree === candidate.tree)
      return { ...previous.proof, commit: candidate.commit };
    await loadCandidate(context.run.repo, candidate);
    // Whether the reviewer comes next or a revision does, this is what it starts from.
    const checkout = { base: job.base, branch: job.branch, commit: candidate.commit };
    return withSpareWorkspace(context, checkout, () =>
      prove(context, { ...checkout, analystCommand: job.plan.check_command }),
    );
  });
}

async function heardLateDirection(runId: string, round: number): Promise<boolean> {
  const done = (await stagesOf(runId)).filter((row) => row.round === round && row.status === "done");
  const heardBy = (station: string) => done.find(({ name }) => name === station)?.heardThrough ?? 0;
  return heardBy("reviewer") > heardBy("implementer");
}
