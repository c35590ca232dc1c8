import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { announce } from "./announce";
import { checkRunShape, suiteShape, workflowRunShape } from "./shapes/checks";
import { type CheckRun, fullName, isPull, type Repo, type Suite, timestamp } from "./state";
import type { World } from "./world";

export type NewCheck = Pick<CheckRun, "name" | "conclusion"> &
  Partial<Pick<CheckRun, "summary" | "text" | "annotations">> & { log?: string };

export const logPath = (world: World, file: string) => path.join(world.dir, "logs", file);

export async function commitOf(world: World, repo: Repo, ref: string): Promise<string> {
  const sha = await world.git(repo).resolve(ref);
  if (!sha) throw new Error(`${fullName(repo)} has no commit ${ref}.`);
  return sha;
}

async function toCheckRun(world: World, { log, annotations = [], ...check }: NewCheck): Promise<CheckRun> {
  const run = { ...check, id: world.nextId(), annotations };
  if (log === undefined) return run;
  const logFile = randomUUID();
  await mkdir(logPath(world, ""), { recursive: true });
  await writeFile(logPath(world, logFile), log);
  return { ...run, logFile };
}

/** Adds a suite of check runs to a commit. With a `workflow` name, it is an Actions run and they are its jobs. */
export async function addSuite(
  world: World,
  repo: Repo,
  ref: string,
  checks: NewCheck[],
  by: { app: string; workflow?: string },
) {
  const git = world.git(repo);
  const sha = await commitOf(world, repo, ref);
  const head = repo.issues.filter(isPull).findLast(({ pull }) => pull.head.sha === sha)?.pull.head;
  const holders = await git.run(["for-each-ref", "--format=%(refname:lstrip=2)", "--contains", sha, "refs/heads"]);
  const branches = holders.split("\n").filter(Boolean);
  const own = branches.find((name) => name === repo.defaultBranch) ?? branches[0];
  const actor = world.ensureAccount(`${by.app}[bot]`, "Bot");
  const suite: Suite = {
    id: world.nextId(),
    sha,
    branch: head?.ref ?? own ?? null,
    app: { id: actor.id, slug: by.app },
    workflow: by.workflow
      ? { runId: world.nextId(), name: by.workflow, headRepo: head?.repo ?? fullName(repo) }
      : undefined,
    runs: await Promise.all(checks.map((check) => toCheckRun(world, check))),
    createdAt: timestamp(),
  };
  repo.suites.push(suite);

  const scene = { world, repo, actor };
  const commit = await git.commit(sha);
  const check_suite = suiteShape(world, repo, suite, commit);
  for (const run of suite.runs) {
    const check_run = { ...checkRunShape(world, repo, suite, run), check_suite };
    announce(scene, "check_run", run.conclusion ? "completed" : "created", { check_run });
  }
  if (check_suite.conclusion) announce(scene, "check_suite", "completed", { check_suite });
  if (suite.workflow) {
    const workflow_run = workflowRunShape(world, repo, { ...suite, workflow: suite.workflow }, commit);
    const { workflow_id: id, name, path: file } = workflow_run;
    const workflow = { id, name, path: file, state: "active" };
    announce(scene, "workflow_run", workflow_run.conclusion ? "completed" : "in_progress", { workflow_run, workflow });
  }
  return { suiteId: suite.id, runId: suite.workflow?.runId, checkIds: suite.runs.map(({ id }) => id) };
}
