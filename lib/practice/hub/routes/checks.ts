import { openAsBlob } from "node:fs";
import { Hono } from "hono";
import { logPath } from "../ci";
import { missing } from "../refusals";
import {
  annotationShapes,
  checkRunShape,
  jobShape,
  statusShape,
  type WorkflowRun,
  workflowRunShape,
} from "../shapes/checks";
import { apiOf, repoShape } from "../shapes/repos";
import type { Repo, Suite } from "../state";
import { type Call, commitAt, type Env, paged, param } from "./context";

const isWorkflowRun = (suite: Suite): suite is WorkflowRun => suite.workflow !== undefined;
const runsIn = ({ suites }: Repo) => suites.flatMap((suite) => suite.runs.map((run) => ({ suite, run })));
const checkOf = (c: Call) => runsIn(c.var.repo).find(({ run }) => String(run.id) === param(c, "id")) ?? missing();
const workflowRunOf = (c: Call) =>
  c.var.repo.suites.filter(isWorkflowRun).find(({ workflow }) => String(workflow.runId) === param(c, "id")) ??
  missing();

const shownWorkflowRun = async ({ var: { world, repo } }: Call, suite: WorkflowRun) =>
  workflowRunShape(world, repo, suite, await world.git(repo).commit(suite.sha));

/** The last of each name. */
const latest = <Item>(items: Item[], nameOf: (item: Item) => string) => [
  ...new Map(items.map((item) => [nameOf(item), item])).values(),
];

/** True unless the query has `name` and it is none of `values`. */
const allows = (c: Call, name: string, ...values: unknown[]) =>
  !c.req.query(name) || values.includes(c.req.query(name));

function listChecks(c: Call, all: ReturnType<typeof runsIn>) {
  const current =
    c.req.query("filter") === "all"
      ? all
      : latest(all, ({ suite, run }) => `${suite.app.id}:${suite.workflow?.name}:${run.name}`);
  const found = current
    .map(({ suite, run }) => checkRunShape(c.var.world, c.var.repo, suite, run))
    .filter(({ name, status }) => allows(c, "check_name", name) && allows(c, "status", status))
    .sort((one, other) => other.id - one.id);
  return c.json({ total_count: found.length, check_runs: paged(c, found) });
}

export const checks = new Hono<Env>()
  .get("/commits/:ref/check-runs", async (c) => {
    const sha = await commitAt(c, param(c, "ref"));
    return listChecks(
      c,
      runsIn(c.var.repo).filter(({ suite }) => suite.sha === sha),
    );
  })

  .get("/check-suites/:id/check-runs", (c) => {
    const found = runsIn(c.var.repo).filter(({ suite }) => String(suite.id) === param(c, "id"));
    return found.length > 0 ? listChecks(c, found) : missing();
  })

  .get("/check-runs/:id", (c) => {
    const { suite, run } = checkOf(c);
    return c.json(checkRunShape(c.var.world, c.var.repo, suite, run));
  })

  .get("/check-runs/:id/annotations", (c) => {
    const { suite, run } = checkOf(c);
    return c.json(paged(c, annotationShapes(c.var.world, c.var.repo, suite, run)));
  })

  .get("/commits/:ref/status", async (c) => {
    const { world, repo } = c.var;
    const sha = await commitAt(c, param(c, "ref"), 404);
    const statuses = latest(
      repo.statuses.filter((status) => status.sha === sha),
      ({ context }) => context,
    );
    const states = statuses.map(({ state }) => state);
    // A commit with no statuses at all is "pending".
    const unlessFailed = states.length === 0 || states.includes("pending") ? "pending" : "success";
    return c.json({
      sha,
      state: states.includes("failure") || states.includes("error") ? "failure" : unlessFailed,
      total_count: statuses.length,
      statuses: paged(c, statuses).map((status) => statusShape(world, repo, status)),
      repository: repoShape(world, repo),
      commit_url: `${apiOf(world, repo)}/commits/${sha}`,
      url: `${apiOf(world, repo)}/commits/${sha}/status`,
    });
  })

  .get("/actions/runs", async (c) => {
    const suites = c.var.repo.suites
      .filter(isWorkflowRun)
      .filter(
        ({ id, sha, branch }) =>
          allows(c, "head_sha", sha) && allows(c, "branch", branch) && allows(c, "check_suite_id", String(id)),
      );
    const runs = await Promise.all(suites.toReversed().map((suite) => shownWorkflowRun(c, suite)));
    const found = runs.filter(
      ({ status, conclusion, event }) => allows(c, "status", status, conclusion) && allows(c, "event", event),
    );
    return c.json({ total_count: found.length, workflow_runs: paged(c, found) });
  })

  .get("/actions/runs/:id", async (c) => c.json(await shownWorkflowRun(c, workflowRunOf(c))))

  .get("/actions/runs/:id/jobs", (c) => {
    const suite = workflowRunOf(c);
    const jobs = paged(c, suite.runs).map((run) => jobShape(c.var.world, c.var.repo, suite, run));
    return c.json({ total_count: suite.runs.length, jobs });
  })

  .get("/actions/jobs/:id", (c) => {
    const { suite, run } = checkOf(c);
    return c.json(isWorkflowRun(suite) ? jobShape(c.var.world, c.var.repo, suite, run) : missing());
  })

  .get("/actions/jobs/:id/logs", (c) => {
    const { suite, run } = checkOf(c);
    return suite.workflow && run.logFile ? c.redirect(`${c.var.world.url}/_logs/${run.logFile}`, 302) : missing();
  });

/** Where a job's log is fetched from. As on GitHub, the address is its only credential. */
export const downloads = new Hono<Env>().get("/_logs/:file{[0-9a-f-]+}", async (c) => {
  const { world } = c.var;
  const file = param(c, "file");
  if (!world.state.repos.flatMap(runsIn).some(({ run }) => run.logFile === file)) missing();
  return new Response(await openAsBlob(logPath(world, file), { type: "text/plain; charset=utf-8" }));
});
