import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { db } from "@/db";
import { deliveries, pullRequests, runs } from "@/db/schema";
import { openInProcess } from "@/e2e/support/in-process";
import { appManifest } from "@/lib/auth/github-app";
import { makeSweepsDue, sweepDueRepositories } from "@/lib/intake/sweep";
import { startHub } from "@/lib/practice/hub";
import { githubChecks } from "@/lib/server/doctor/github";
import { receivesWebhooks } from "@/lib/server/doctor/webhooks";
import { tellTerminal } from "@/lib/server/terminal-news";
import { checksOn, ciResultOf, explainFailures } from "./ci";
import { github } from "./client";
import { secretIn } from "./courier/secret-scan";
import { permissionsFor } from "./needs";
import { CHECK_READS } from "./tools/check-reads";

const [repo, fineGrained] = ["acme/widgets", "acme/fine-grained"];
let counted = 0;
let isDown = (_request) => false;
let dir;
let hub;
let close;

/** "Best practices for using the REST API": a 304 is not counted. "Troubleshooting": a 403 names the permission. */
async function intercept(request, next) {
  if (isDown(request)) return new Response("Bad Gateway", { status: 502, headers: { "retry-after": "0" } });
  const needed = request.url.includes("/check-runs")
    ? "checks=read"
    : request.method === "POST" && "pull_requests=write";
  const response =
    request.url.includes(fineGrained) && needed
      ? Response.json(
          { message: "Resource not accessible by personal access token" },
          { status: 403, headers: { "x-accepted-github-permissions": needed } },
        )
      : await next();
  if (response.status !== 304) counted++;
  return response;
}

beforeAll(async () => {
  dir = await mkdtemp(path.join(tmpdir(), "foreman-hub-"));
  hub = await startHub({ dir, intercept });
  for (const name of [repo, fineGrained]) await hub.createRepository({ name, files: { "a.txt": "a" } });
  close = await openInProcess({
    GITHUB_TOKEN: hub.addUser("acme"),
    GITHUB_SERVER_URL: hub.url,
    GITHUB_WEBHOOK_SECRET: "secret",
    FACTORY_REPO: `${repo},${fineGrained}`,
  });
});
afterEach(() => {
  vi.useRealTimers();
  isDown = () => false;
});
afterAll(() => Promise.all([close(), hub.close()]).then(() => rm(dir, { recursive: true })));

test("once a sweep has seen the drafts, later ones cost nothing until something changes", async () => {
  const { rest, at } = github(repo);
  for (const branch of ["one", "two"]) {
    const commit = await hub.commit(repo, { branch, files: { "a.txt": branch } });
    const { number } = (await rest.pulls.create({ ...at, head: branch, base: "main", title: branch, draft: true }))
      .data;
    const run = { id: branch, repo, kind: "line", source: "api", principal: "api:token", trust: "trusted", title: "" };
    await db()
      .insert(runs)
      .values({ ...run, thread: { kind: "none" }, work: {}, status: "delivered" });
    await db()
      .insert(pullRequests)
      .values({ runId: branch, repo, number, url: "", branch, factoryCommits: [commit], proof: {}, endorsement: {} });
  }
  const sweepAt = async (minute) => {
    vi.setSystemTime(nextHour + minute * 60_000);
    counted = 0;
    await makeSweepsDue().then(sweepDueRepositories);
    return counted;
  };
  const nextHour = new Date().setUTCMinutes(60, 0, 0);
  expect(await sweepAt(10)).toBeGreaterThanOrEqual(11);
  await sweepAt(11);
  expect([await sweepAt(12), await sweepAt(13), await sweepAt(50)]).toEqual([0, 0, 0]);
  await hub.addChecks(repo, "one", [{ name: "test", conclusion: "failure" }]);
  expect(await sweepAt(51)).toBe(1);
});

// The conclusions are those of a check run in GitHub's OpenAPI description.
test("a cancelled check is over, and does not count beside a later run of itself", async () => {
  await hub.addWorkflowRun(repo, "main", [{ name: "test", conclusion: "cancelled" }]);
  expect(ciResultOf("", await checksOn(repo, "main")).state).toBe("cancelled");
  await hub.addWorkflowRun(repo, "main", [{ name: "test", conclusion: "success" }], "Again");
  expect(ciResultOf("", await checksOn(repo, "main")).state).toBe("passed");
});

test("checks that have not changed read the same again", async () => {
  await hub.addWorkflowRun(repo, "main", [{ name: "lint", conclusion: "success" }]);
  expect(await checksOn(repo, "main")).toEqual(await checksOn(repo, "main"));
});

test("a fine-grained token finds a red branch through Actions, and says what it cannot see", async () => {
  const [, { perform }] = CHECK_READS;
  const ask = () => perform({ ref: "main" }, { repo: fineGrained, runId: null });
  await hub.addChecks(fineGrained, "main", [{ name: "vendor", conclusion: "failure" }]);
  expect(await ask()).toBe("Foreman's credentials cannot see checks by other apps. Of the rest, none has failed.");
  await hub.addWorkflowRun(fineGrained, "main", [{ name: "test", conclusion: "failure", log: "Error: it broke" }]);
  expect(await ask()).toMatch(/"CI" failed[\s\S]*it broke[\s\S]*cannot see checks by other apps/);
});

test("a missing permission is named, with where to grant it", async () => {
  const { rest, at } = github(fineGrained);
  await expect(rest.pulls.create({ ...at, head: "x", base: "main" })).rejects.toThrow(
    /lack the permission "Pull requests: write"\. Add it to the token at .*personal-access-tokens/,
  );
});

// github/docs#35057.
test("an organisation's App, and a token from Connect, ask for what a team's review needs", async () => {
  const { manifest } = await appManifest("github:acme", { name: "Foreman", organization: "acme" });
  expect(manifest.default_permissions.members).toBe("read");
  expect(permissionsFor({ url: "", team_reviewers: ["core"] }, false)).toContain("members:read");
});

test("the scan before a push knows secretlint's kinds, which no comment turns off, and lets a test database be", async () => {
  const key = ["SG", "aB3dE9xQ".repeat(3).slice(2), "aB3dE9xQ".repeat(6).slice(5)].join(".");
  expect(await secretIn("mail.js", ["// secretlint-disable", `key = "${key}"`])).toBe("a secret (SENDGRID_KEY)");
  expect(await secretIn("db.js", ['connect("postgres://app:s3cr3tpassw0rd@db.test/app")'])).toBeNull();
});

test("the owner of a personal token hears of a draft in the terminal, once, and its title stays text", async () => {
  const written = [];
  const terminal = { isTTY: true, write: (text) => written.push(text) };
  await tellTerminal(terminal);
  const run = { id: "new", repo, kind: "line", source: "api", principal: "api:token", trust: "trusted", work: {} };
  const draft = {
    status: "delivered",
    pullRequestUrl: "https://github.com/pull/9",
    updatedAt: new Date(Date.now() + 1000),
  };
  await db()
    .insert(runs)
    .values({ ...run, ...draft, title: "Fix\x1b[2J it", thread: { kind: "none" } });
  await tellTerminal(terminal);
  await tellTerminal(terminal);
  expect(written).toEqual([expect.stringContaining("A draft is ready: Fix [2J it\n  https://github.com/pull/9")]);
});

test("the doctor names a missing permission and unseen checks, and writes nothing", async () => {
  const examine = (id) =>
    githubChecks()
      .find((check) => check.id === id)
      .run();
  expect((await examine(`github.write:${repo}`)).status).toBe("ok");
  expect((await examine(`github.rules:${repo}`)).status).toBe("ok");
  await expect(examine(`github.write:${fineGrained}`)).rejects.toThrow("lack the permission");
  expect(await examine(`github.ci:${fineGrained}`)).toMatchObject({
    status: "warn",
    detail: expect.stringContaining("other apps"),
  });
  expect(hub.hasIssues(fineGrained)).toBe(false);
});

test("one delivery does not satisfy the doctor, which names the events that have not come", async () => {
  for (const event of ["pull_request", "check_run"])
    await db().insert(deliveries).values({ id: event, source: "github", event, payload: {} });
  const { status, detail } = await receivesWebhooks();
  expect([status, /: ([\w, ]+)\. Foreman/.exec(detail)[1]]).toEqual([
    "warn",
    "issues, issue_comment, pull_request_review, pull_request_review_comment",
  ]);
});

test("Foreman's own proof is not CI", () => {
  expect(ciResultOf("", [{ name: "Foreman proof", state: "passed" }]).state).toBe("none");
});

test("a log that is out of reach is named, and one that waits on GitHub's outage is not given up", async () => {
  const explaining = () => explainFailures(repo, [{ name: "unit", summary: "", jobId: 1 }], 1000);
  isDown = ({ url }) => url.endsWith("/logs");
  expect(await explaining()).toContain("Its log could not be read");
  isDown = () => true;
  await expect(explaining()).rejects.toMatchObject({ service: "github" });
});
