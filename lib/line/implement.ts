import { z } from "zod";
import type { Stage } from "@/db/schema";
import { defineTool } from "@/lib/agent/tool";
import { type Candidate, loadCandidate, sealCandidate } from "@/lib/courier/candidate";
import { recentSubjects } from "@/lib/courier/mirror";
import type { RunContext } from "@/lib/runs/context";
import { stage } from "@/lib/runs/stages";
import type { Sandbox } from "@/lib/sandbox/types";
import { storage } from "@/lib/storage";
import { head, shortSha } from "@/lib/text/clip";
import { capture, checkpointsOf, type Position, restore } from "@/lib/workspace/checkpoint";
import { once } from "@/lib/workspace/handover";
import { openWorkspace } from "@/lib/workspace/open";
import { script } from "@/lib/workspace/script";
import { type Change, implementer } from "@/stations/implementer";
import { checksSection } from "./analyse";
import { bullets, compose, planSection, proofSection, section, standingOrders, workSection } from "./brief";
import { commitMessage } from "./commit-message";
import { withSandbox } from "./desk";
import type { Attempt, Job } from "./job";
import { runStation } from "./station";

/** Stored with every turn's results, so that a new sandbox can be brought to where the transcript is. */
type Progress = { started?: Position; checkpoint?: Position; candidate?: Candidate };

const MAY_CHANGE_FILES = ["bash", "write_file", "edit_file", "checkout_branch"];

// Conflicts are committed with their markers, so that the workspace is an ordinary one for checkpoints.
const MERGE_BASE = `git merge --quiet --no-edit "$BASE" || git commit --quiet --all --no-edit`;

/** `candidate` is absent when the implementer found nothing to change. */
export function implement(context: RunContext, job: Job, round: number, previous?: Attempt) {
  return stage(context, "implementer", round, (current) =>
    withSandbox(
      context,
      current,
      () => openBench(context, job, current, previous),
      (sandbox) => work(context, job, current, sandbox, previous),
    ),
  );
}

const checkpointKey = (current: Stage, { head, tree }: Position) =>
  `${checkpointsOf(current.runId)}/${current.id}-${head}-${tree}`;

async function openBench(context: RunContext, job: Job, current: Stage, previous?: Attempt): Promise<Sandbox> {
  const { base, branch, parents } = job;
  if (previous) await loadCandidate(context.run.repo, previous.candidate);
  const sandbox = await openWorkspace(context, {
    base,
    branch,
    commit: previous?.candidate.commit ?? parents[0] ?? base,
  });
  const { checkpoint } = current.state as Progress;
  if (checkpoint) await restore(sandbox, await storage().get(checkpointKey(current, checkpoint)), context.signal);
  else if (!previous && parents.length > 1) await script(sandbox, MERGE_BASE, { BASE: base }, context.signal);
  return sandbox;
}

async function work(context: RunContext, job: Job, current: Stage, sandbox: Sandbox, previous?: Attempt) {
  const { run, settings, signal } = context;
  const progress: Progress = { candidate: previous?.candidate, ...current.state };
  const look = (unlessAt?: Position) => capture(sandbox, { known: job.parents, unlessAt, signal });
  progress.started ??= await once(context, `${sandbox.name}:started`, async () => (await look()).position);

  const pushBranch = defineTool({
    name: "push_branch",
    description:
      "Hand in your working tree as one commit, for the checks and review. Call it again after any further change.",
    input: z.object({
      message: z.string().optional().describe("Commit message for the whole change."),
      branch: z.string().trim().optional().describe("Only the run's own branch, which is the default."),
    }),
    async run({ message, branch }) {
      if (branch && branch !== job.branch)
        throw new Error(`Refused: this run may push to ${job.branch} and to no other branch.`);
      const { bundle } = await look();
      const subjects = await recentSubjects(run.repo, job.base);
      progress.candidate = await sealCandidate(run.repo, bundle ?? Buffer.alloc(0), {
        ...job,
        ...settings,
        message: (committed) => commitMessage(job, subjects, message?.trim() || committed),
      });
      const files = progress.candidate.files.map(({ status, path }) => `${status} ${path}`);
      return `Pushed ${shortSha(progress.candidate.commit)} to ${job.branch} for review.\n${head(files.join("\n"), 4000)}`;
    },
  });

  const change = await runStation(context, current, implementer, {
    sandbox,
    branches: job,
    pushBranch,
    brief: () => briefFor(context, job, previous),

    async keep(toolNames) {
      if (toolNames.some((name) => MAY_CHANGE_FILES.includes(name))) {
        const { position, bundle } = await look(progress.checkpoint ?? progress.started);
        if (bundle) await storage().put(checkpointKey(current, position), bundle);
        if (bundle) progress.checkpoint = position;
      }
      return { ...current.state, ...progress };
    },

    async objection() {
      const { position } = await look(progress.checkpoint ?? progress.started);
      const isPushed = position.tree === (progress.candidate ?? progress.started)?.tree;
      return isPushed ? null : "The working tree has changes that were not pushed. Call push_branch, or undo them.";
    },
  });
  return { change, candidate: progress.candidate } satisfies { change: Change; candidate?: Candidate };
}

async function briefFor(context: RunContext, job: Job, previous?: Attempt): Promise<string> {
  const subjects = await recentSubjects(context.run.repo, job.base);
  return compose(
    await standingOrders(context, job.base),
    workSection(job.work),
    planSection(job.plan),
    section("assignment", job.assignment),
    section("acceptance_criteria", bullets(job.criteria)),
    await checksSection(context, job.base),
    section("recent_commit_subjects", subjects.slice(0, 5).join("\n")),
    `You are on ${job.branch}, which is to be merged into ${job.baseBranch} (origin/base).`,
    previous && `This is a revision. Your earlier attempt is checked out: ${previous.change.change_summary}`,
    previous?.proof.verdict === "failed" && proofSection(previous.proof),
    previous?.review &&
      section(
        "review_findings",
        compose(
          previous.review.summary,
          bullets([
            ...previous.review.blocking_findings,
            ...previous.review.criteria_results
              .filter(({ pass }) => !pass)
              .map(({ criterion, evidence }) => `Not met: ${criterion} (${evidence})`),
          ]),
        ),
      ),
  );
}
