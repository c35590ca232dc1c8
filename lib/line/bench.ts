import { z } from "zod";
import type { Stage } from "@/db/schema";
import { head, shortSha } from "@/lib/base/text/clip";
import { together } from "@/lib/base/together";
import { defineTool } from "@/lib/engine/calls/tool";
import type { RunContext } from "@/lib/engine/runs/context";
import { emit } from "@/lib/engine/runs/events";
import { once } from "@/lib/engine/runs/handover";
import { stage } from "@/lib/engine/runs/stages";
import { type Candidate, loadCandidate, sealCandidate } from "@/lib/github/courier/candidate";
import { mirror } from "@/lib/github/courier/mirror";
import type { Sandbox } from "@/lib/sandbox/types";
import { CannotCapture, type Position } from "@/lib/setup/save-point";
import { script } from "@/lib/setup/script";
import { hasSubmodules, refuseWorkInSubmodules } from "@/lib/setup/submodules";
import type { Station } from "@/stations/station";
import { subjectOf } from "./brief";
import { sealOptionsFor } from "./commit-message";
import { withSandbox } from "./desk";
import type { Job } from "./job";
import { runStation } from "./station";
import { requireSubmodules } from "./workspace/hand-in";
import { SavePoints } from "./workspace/save-points";
import { takeWorkspace } from "./workspace/spare";
import { WorkingTree } from "./workspace/working-tree";

/** Stored with every turn's results, so that a new sandbox can be brought to where the transcript is. */
export type Progress = {
  started?: Position;
  /** The last save point. Stored runs have it under this name. */
  checkpoint?: Position;
  candidate?: Candidate;
  /** Candidates that a later push replaced. Their files are stored until the run is forgotten. */
  replaced?: string[];
};

// Conflicts are committed with their markers, so that the workspace is an ordinary one for save points.
const MERGE_BASE = `git merge --quiet --no-edit "$BASE" || git commit --quiet --all --no-edit`;

export interface Task<Output> {
  station: Station<Output>;
  round: number;
  /** The candidate to go on from. */
  start?: Candidate;
  brief(): Promise<string>;
}

/** Runs a station that changes files. `candidate` is absent when there was none before and it changed nothing. */
export function workAtBench<Output>(context: RunContext, job: Job, task: Task<Output>) {
  return stage(context, task.station.name, task.round, (current) =>
    withSandbox(
      context,
      current,
      () => openBench(context, job, current, task.start),
      (sandbox) => work(context, job, current, sandbox, task),
    ),
  );
}

async function openBench(context: RunContext, job: Job, current: Stage, start?: Candidate): Promise<Sandbox> {
  const { base, branch, parents } = job;
  if (start) await loadCandidate(context.run.repo, start);
  const sandbox = await takeWorkspace(context, {
    base,
    branch,
    commit: start?.commit ?? parents[0] ?? base,
  });
  const { checkpoint } = current.state as Progress;
  if (checkpoint) await new SavePoints(context, current, sandbox, parents).restore(checkpoint);
  else if (!start && parents.length > 1) await script(sandbox, MERGE_BASE, { BASE: base }, context.signal);
  return sandbox;
}

async function work<Output>(context: RunContext, job: Job, current: Stage, sandbox: Sandbox, task: Task<Output>) {
  const { run, signal } = context;
  const progress: Progress = { candidate: task.start, ...current.state };
  const history = () => mirror(run.repo).pack(job.parents, []);
  const tree = new WorkingTree(sandbox, { known: job.parents, history, signal });
  const savePoints = new SavePoints(context, current, sandbox, job.parents);
  const lastKept = () => progress.checkpoint ?? progress.started;
  // The first look is taken while the model thinks.
  const starting = (async () => {
    progress.started ??= await once(context, `${sandbox.name}:started`, () => tree.position());
  })();

  const handIn = defineTool({
    name: "push_branch",
    description:
      "Hand in your working tree as one commit, for the checks and review. Call it again after any further change.",
    input: z.object({
      message: z.string().optional().describe("Commit message for the whole change."),
      branch: z.string().trim().optional().describe("Only the run's own branch, which is the default."),
    }),
    async perform({ message, branch }) {
      if (branch && branch !== job.branch)
        throw new Error(`Refused: this run may push to ${job.branch} and to no other branch.`);
      const [{ bundle, leftOut }, options] = await together([tree.bundled(), sealOptionsFor(context, job, message)]);
      if (await hasSubmodules(mirror(run.repo), job.parents)) await refuseWorkInSubmodules(sandbox, signal);
      if (!bundle) throw new Error("The working tree could not be bundled.");
      const previous = progress.candidate;
      const candidate = await sealCandidate(run.repo, bundle, options);
      await requireSubmodules(context, job.base, candidate);
      await savePoints.storeLargeFiles(candidate.commit);
      progress.candidate = candidate;
      if (previous) progress.replaced = [...(progress.replaced ?? []), previous.commit];
      const files = progress.candidate.files.map(({ status, path }) => `${status} ${path}`);
      if (leftOut.length > 0)
        files.unshift(`Left out, as nested repositories, over 100 MB or unreadable: ${leftOut.join(", ")}`);
      return `Pushed ${shortSha(progress.candidate.commit)} to ${job.branch} for review.\n${head(files.join("\n"), 4000)}`;
    },
  });

  let isMergeUnmentioned = job.parents.length > 1;
  const working = runStation(context, current, task.station, {
    sandbox,
    branches: job,
    handIn,
    subject: subjectOf(job, task.start),
    brief: task.brief,
    changedFiles: () => progress.candidate?.files.map(({ path }) => path) ?? [],

    async beforeCall(toolName) {
      await starting;
      tree.beforeCall(toolName);
    },

    async keep() {
      try {
        const found = await tree.toKeep(lastKept());
        if (found?.bundle) {
          await savePoints.store(found.position, found.bundle);
          progress.checkpoint = found.position;
        }
      } catch (error) {
        if (!(error instanceof CannotCapture)) throw error;
        // The last save point stands, and the station hears of the trouble when it hands in.
        await emit(run, { type: "note", stageId: current.id, text: error.message });
      }
      return { ...current.state, ...progress };
    },

    async objection() {
      // Said once only, since a merge that it cannot finish is a fair thing to report.
      if (isMergeUnmentioned && !progress.candidate) {
        isMergeUnmentioned = false;
        return "The merge has not been pushed. Call push_branch, or submit again to leave the branch as it is.";
      }
      const found = await tree.since(lastKept());
      const isPushed = found.position.tree === (progress.candidate ?? progress.started)?.tree;
      return isPushed ? null : "The working tree has changes that were not pushed. Call push_branch, or undo them.";
    },
  });
  const [change] = await together([working, starting]);
  return { change, candidate: progress.candidate };
}
