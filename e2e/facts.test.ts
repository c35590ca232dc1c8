import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { until } from "./support/app";
import { REPO, startFactory } from "./support/factory";
import { bash, changed, FIX, implementing, PUSH, reviewed, turn } from "./support/stations";

// With no webhooks and no sweep, Foreman learns of a change only by looking for itself.
let factory;
beforeAll(async () => {
  const env = { FACTORY_SWEEP_SECONDS: "3600" };
  factory = await startFactory({ proves: false, webhooks: false, env });
});
afterEach(() => factory.intercepts.clear());
afterAll(() => factory?.close());

const setState = (issue, state) => factory.github(`PATCH /issues/${issue.number}`, { state });
const resume = ({ id }) => factory.api(`/runs/${id}/resume`, {});

/** Starts the line on a new issue. `meanwhile` happens while the reviewer thinks. */
async function start({ meanwhile = () => {}, implementer = implementing(FIX) } = {}) {
  const reviewer = async (request) => Promise.resolve(meanwhile(issue)).then(() => reviewed(request));
  const issue = await factory.file({ script: { implementer, reviewer } });
  await factory.api("/runs", { issue: issue.number });
  return issue;
}

test("a label that is decided after its issue was closed starts no work", async () => {
  const issue = await factory.label();
  const asLabelled = await issue.read();
  await setState(issue, "closed");
  const sent = { action: "labeled", issue: asLabelled, label: { name: "factory" }, sender: { login: "maintainer" } };
  await factory.postWebhook("issues", { ...sent, repository: { full_name: REPO } });
  expect((await issue.reaches("stopped")).reason).toBe("The issue was closed.");
  expect([issue.requests("classifier"), await issue.comments()]).toEqual([[], []]);
});

test("approved work stands down for a closed issue, also on Resume, and is delivered once that is reopened", async () => {
  const issue = await start({ meanwhile: (own) => setState(own, "closed") });
  const run = await issue.reaches("stopped");
  await resume(run);
  expect((await issue.reaches("stopped")).reason).toMatch(/^The issue was closed/);
  expect(issue.branches()).toBe("");
  await setState(issue, "open");
  await resume(run);
  await issue.reaches("delivered");
  expect(issue.requests("reviewer")).toHaveLength(1);
});

test("it stands down for a pull request that has come to close the issue", async () => {
  const issue = await start({
    async meanwhile({ number }) {
      const pull = await factory.openPull("mine", { "a.txt": "a" });
      await factory.github(`PATCH /pulls/${pull.number}`, { body: `Fixes #${number}` });
    },
  });
  expect((await issue.reaches("stopped")).reason).toMatch(/^Pull request #\d+ now closes this issue/);
});

test("a branch whose name was taken meanwhile is left alone", async () => {
  let taken;
  const issue = await start({
    async meanwhile(own) {
      taken = (await factory.api(`/runs/${(await own.runs())[0].id}`)).branch;
      await factory.hub.commit(REPO, { branch: taken, from: "main", message: "Mine", files: { "b.txt": "b" } });
    },
  });
  expect((await (await issue.draft()).read()).head.ref).toBe(`${taken}-2`);
  expect(factory.git(["log", "-1", "--format=%s", taken])).toBe("Mine");
});

test.each([
  ["merged and deleted", true],
  ["deleted", false],
])("a base branch that was %s", async (_, isMerged) => {
  const branch = `release-${isMerged}`;
  const tip = await factory.hub.commit(REPO, { branch, from: "main", message: "Release", files: { [branch]: "c" } });
  await factory.update("settings", ({ repos }) => Object.assign(repos[REPO], { baseBranch: branch }));
  const issue = await start({
    meanwhile() {
      if (isMerged) factory.git(["update-ref", "refs/heads/main", tip]);
      factory.git(["branch", "-D", branch]);
    },
  });
  await until(() => issue.requests("analyst").length);
  await factory.update("settings", ({ repos }) => delete repos[REPO].baseBranch);
  if (isMerged) expect((await (await issue.draft()).read()).base.ref).toBe("main");
  else expect((await issue.reaches("stopped")).reason).toContain(`${branch} no longer exists`);
});

test("the save point copes with whatever the implementer leaves in its checkout", async () => {
  const messes = [
    "git init -q empty && git init -q full && git -C full -c user.name=a -c user.email=a@b commit -q --allow-empty -m a",
    "git add full 2>/dev/null; mkfifo pipe; truncate -s 300M huge; mkdir .GIT; echo a > .GIT/a; touch .git/index.lock",
    "git checkout -q --orphan other; rm .git/index.lock; git checkout -q --orphan other",
    "echo '[broken' > .git/config",
    "rm -rf .git",
  ];
  const implementer = [turn(FIX), ...messes.map((mess) => turn(bash(mess))), turn(PUSH), changed()];
  const issue = await start({ implementer });
  const { run } = await issue.draft();
  expect(factory.git(["diff", "--name-only", `${run.proof.commit}^`, run.proof.commit])).toBe("sum.js");
  const [pushed] = issue.requests("implementer").at(-1).results;
  expect(pushed).toMatch(/Left out.*empty\/.*full\/.*huge/s);
});
