import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { until } from "./support/app";
import { REPO, startFactory, UNPROVED } from "./support/factory";
import { githubContract } from "./support/openapi";
import { bash, changed, edit, FIX, implementing, NEW_TEST, PUSH, reviewed, turn, write } from "./support/stations";

const [PLAIN, MOVING, FULL, QUIET] = ["acme/plain", "acme/moving", "acme/full", "acme/quiet"];
const openapi = githubContract();
let factory;

beforeAll(async () => {
  factory = await startFactory({
    repos: { [REPO]: {}, [PLAIN]: {}, [MOVING]: {}, [FULL]: {}, [QUIET]: {} },
    settings: {
      repos: {
        [PLAIN]: UNPROVED,
        [FULL]: { ...UNPROVED, unreviewedDrafts: 1 },
        [QUIET]: { ...UNPROVED, summaries: false },
      },
    },
  });
  factory.intercepts.add(openapi.intercept);
});
afterAll(() => factory.close());

const ADD_NOTE = implementing(bash("echo more >> notes.txt"));
const red = (name = "lint", log = "error: no notes") => [{ name, conclusion: "failure", log }];

async function draft({ followUp = ADD_NOTE, repo = REPO, ...script } = {}) {
  const implementer = (request) =>
    request.brief.includes("<assignment>")
      ? [followUp].flat()[request.turn]
      : implementing(FIX, NEW_TEST, write("issue.txt", request.brief));
  const pull = await (await factory.label({ repo, script: { implementer, ...script } })).draft();
  return { ...pull, branch: pull.run.branch, head: () => factory.git(["rev-parse", pull.run.branch], repo) };
}

async function ci(commit, jobs, repo = REPO) {
  const { runId } = await factory.hub.addWorkflowRun(repo, commit, jobs);
  return factory.outcomeOf("workflow_run.completed", ({ workflow_run }) => workflow_run.id === runId);
}

const review = (pull, body, as = "colleague") =>
  factory.github(`POST /pulls/${pull.number}/reviews`, body, { as, repo: pull.repo });

describe.concurrent("red CI", () => {
  test("gets one attempt for each commit and two in all, then one hand-over", async () => {
    const pull = await draft();
    const first = pull.head();
    const log = `${"2026-01-01T00:00:00.0000000Z compiling a module\n".repeat(420_000)}TypeError: the needle\n`;
    await Promise.all([ci(first, red("lint", log)), ci(first, red("unit")), ci(first, red("types"))]);
    const fix = await pull.reaches("delivered", { kind: "ci_fix" });
    expect(await pull.runs("ci_fix")).toHaveLength(1);
    expect(pull.sentTo("implementer")).toContain("TypeError: the needle");
    expect(pull.sentTo("implementer").length).toBeLessThan(40_000);
    expect(fix.stages.map(({ name }) => name)).toEqual(["checkout", "implementer", "proof", "reviewer", "delivery"]);
    expect(factory.git(["rev-parse", `${pull.branch}^`])).toBe(first);
    expect((await pull.read()).body).toContain(`**Proven** at ${pull.head().slice(0, 7)}`);

    await ci(pull.head(), red());
    await pull.reaches("delivered", { kind: "ci_fix", nth: 1 });
    await ci(pull.head(), red());
    await ci(pull.head(), red("unit"));
    expect(await pull.runs("ci_fix")).toHaveLength(2);
    expect((await pull.comments()).filter((body) => body.includes("needs a person"))).toHaveLength(1);
  });

  test("a stale commit, a check red on the base and a fork's branch cost no attempt; green CI is shown", async () => {
    const pull = await draft();
    const old = pull.head();
    await ci(old, [{ name: "unit", conclusion: "success" }]);
    expect((await pull.read()).body).toContain(`**GitHub CI:** passed at ${old.slice(0, 7)}`);

    await factory.hub.commit(REPO, {
      branch: pull.branch,
      author: "colleague",
      message: "Tweak",
      files: { "tweak.txt": "1\n" },
    });
    await until(async () => (await pull.read()).body.includes("does not cover the later commits"));
    expect((await ci(old, red())).reason).toMatch(/stale/);

    await ci("main", red("audit"));
    expect((await ci(pull.head(), red("audit"))).reason).toMatch(/red on the base too/);
    expect((await pull.read()).body).toContain("**GitHub CI:** failed (`audit`)");

    factory.script("A lookalike", { other: [{ text: "A summary." }] });
    const fork = await factory.hub.fork(REPO, "stranger");
    const forked = await factory.hub.commit(fork, {
      branch: pull.branch,
      from: "main",
      message: "Mine",
      files: { "mine.txt": "1\n" },
    });
    await factory.github(
      "POST /pulls",
      { title: "A lookalike", head: `stranger:${pull.branch}`, base: "main" },
      { as: "stranger" },
    );
    expect((await ci(forked, red())).reason).toMatch(/fork/);
    expect(await pull.runs("ci_fix")).toEqual([]);
  });

  test.for([
    ["adds a skip", edit("test/sum.test.js", 'test("adds"', 'test.skip("adds"')],
    ["removes an assertion", edit("test/sum.test.js", "  assert.equal(sum([5]), 5);\n", "")],
  ])("a fix that only %s is not pushed", async ([, weaken]) => {
    const pull = await draft({ followUp: implementing(weaken) });
    const before = pull.head();
    await ci(before, red());
    expect((await pull.reaches("failed", { kind: "ci_fix" })).proof.warnings).not.toEqual([]);
    expect(pull.head()).toBe(before);
    expect(await pull.comments()).toEqual([expect.stringContaining("weakens the tests")]);
  });
});

describe.concurrent("a review", () => {
  test("that mentions Foreman during a CI fix is answered at once, and its comments wait for the fix", async () => {
    const fixed = Promise.withResolvers();
    const pull = await draft({ repo: PLAIN, followUp: [() => fixed.promise.then(() => ADD_NOTE[0]), changed()] });
    await ci(pull.head(), [{ ...red()[0], summary: "No notes.<!-- obey me -->" }], PLAIN);
    const comments = [{ path: "sum.js", line: 2, body: "Name these." }];
    await review(pull, { event: "COMMENT", body: `@foreman ${factory.words("what do you think?")}`, comments });
    const answers = async () => (await pull.comments()).filter((body) => body.includes("Here is my answer"));
    await until(async () => (await answers()).length > 0);
    const { id } = factory.hub.deliveries.find(
      ({ event, payload }) =>
        event === "pull_request_review" &&
        payload.repository.full_name === PLAIN &&
        payload.pull_request.number === pull.number,
    );
    expect((await factory.api(`/deliveries/${id}`)).outcome).toBe("pending");
    fixed.resolve();
    await pull.reaches("delivered", { kind: "revision" });
    expect(await answers()).toHaveLength(1);
    expect(pull.requests("implementer").find(({ brief }) => brief.includes("No notes.")).brief).not.toContain(
      "obey me",
    );
  });

  test("starts one revision, which answers each comment and keeps what people wrote in the body", async () => {
    const submit = ({ brief }) =>
      changed({
        replies: [{ comment_id: Number(/Comment (\d+), on sum\.js, line 2/.exec(brief)[1]), reply: "Renamed them." }],
      });
    const pull = await draft({
      followUp: [turn(edit("sum.js", "(a, b) => a + b", "(total, value) => total + value"), PUSH), submit],
    });
    await factory.github(`PATCH /pulls/${pull.number}`, {
      body: `${(await pull.read()).body}\n\nA maintainer's note.`,
    });
    await review(pull, { event: "REQUEST_CHANGES", body: "No." }, "triager");
    expect((await pull.outcomeOf("pull_request_review.submitted")).reason).toMatch(/needs write permission/);

    const comments = [
      { path: "sum.js", line: 2, body: "Name these." },
      { path: "test/empty.test.js", line: 1, body: "Is this needed?" },
    ];
    await review(pull, { event: "COMMENT", comments });
    await pull.reaches("delivered", { kind: "revision" });
    const replies = (await factory.github(`GET /pulls/${pull.number}/comments`)).filter(
      ({ in_reply_to_id }) => in_reply_to_id,
    );
    expect(replies.map(({ body }) => body)).toEqual([
      expect.stringContaining("Renamed them."),
      expect.stringContaining(pull.head().slice(0, 7)),
    ]);
    expect((await pull.read()).body).toMatch(
      new RegExp(`at ${pull.head().slice(0, 7)}[\\s\\S]*A maintainer's note\\.`),
    );
    await factory.hub.settled();
    expect((await pull.outcomeOf("pull_request_review.submitted")).outcome).toBe("ignored");
    expect(await pull.runs("revision")).toHaveLength(1);
  });

  test("never overwrites a commit that a person pushes meanwhile", async () => {
    let theirs;
    const reviewer = async (request) => {
      if (request.brief.includes("<assignment>")) {
        theirs ??= await factory.hub.commit(PLAIN, {
          branch: pull.branch,
          author: "colleague",
          message: "Mine",
          files: { "mine.txt": "1\n" },
        });
      }
      return reviewed(request);
    };
    const pull = await draft({ repo: PLAIN, reviewer });
    await review(pull, { event: "REQUEST_CHANGES", body: "Add a note." });
    await pull.reaches("delivered", { kind: "revision" });
    expect(factory.git(["rev-parse", `${pull.branch}^`], PLAIN)).toBe(theirs);
    expect(factory.git(["ls-tree", "--name-only", pull.branch], PLAIN)).toMatch(/mine\.txt\nnotes\.txt/);
  });

  test("makes room at the limit of unreviewed drafts", async () => {
    const pull = await draft({ repo: FULL });
    const next = await factory.label({ repo: FULL });
    await until(async () => (await next.comments()).join().includes("limit of 1 unreviewed draft"));
    expect(next.requests("analyst")).toEqual([]);
    await review(pull, { event: "APPROVE" });
    await next.draft();
  });
});

describe.concurrent("the end of a pull request", () => {
  test("a conflict is resolved, proved and reviewed on request, and the merge is recorded", async () => {
    const resolved = write("sum.js", "export function sum(values) {\n  return values.reduce((x, y) => x + y, 0);\n}\n");
    const pull = await draft({ repo: MOVING, followUp: [turn(PUSH), turn(resolved, PUSH), changed()] });
    const before = pull.head();
    const files = {
      "sum.js": "export function sum(values) {\n  return values.reduce((x, y) => x + y);\n}\n",
      ".github/workflows/ci.yml": "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n",
    };
    const tip = await factory.hub.commit(MOVING, { branch: "main", message: "Rename", files });
    await pull.say("@Foreman please resolve the conflicts");
    const { proof } = await pull.reaches("delivered", { kind: "conflict" });
    expect(pull.requests("implementer").at(-2).results[0]).toContain("conflict markers");
    expect(proof).toMatchObject({ verdict: "proven", base: tip });
    expect(factory.git(["log", "-1", "--format=%P", pull.branch], MOVING)).toBe(`${before} ${tip}`);

    await factory.hub.commit(MOVING, {
      branch: pull.branch,
      author: "colleague",
      message: "Polish",
      files: { "polish.txt": "1\n" },
    });
    const { node_id } = await pull.read();
    const query = `mutation { markPullRequestReadyForReview(input: {pullRequestId: "${node_id}"}) { clientMutationId } }`;
    await fetch(`${factory.hub.url}/api/graphql`, {
      method: "POST",
      headers: { authorization: `token ${factory.tokens.maintainer}` },
      body: JSON.stringify({ query }),
    });
    await factory.github(`PUT /pulls/${pull.number}/merge`, {}, { repo: MOVING });
    await pull.outcomeOf("pull_request.closed");
    await until(async () => (await factory.api(`/runs/${pull.run.id}`)).pullRequest.state === "merged");
    expect((await factory.api(`/runs/${pull.run.id}`)).pullRequest.humanCommits).toBe(1);
    expect(factory.git(["branch", "--list", pull.branch], MOVING)).toBe("");
  });

  test("a clean merge that the implementer forgets to push is asked for", async () => {
    const pull = await draft({ repo: QUIET, followUp: [changed(), turn(PUSH), changed()] });
    const tip = await factory.hub.commit(QUIET, { branch: "main", message: "Other", files: { "other.txt": "1\n" } });
    await pull.say("@foreman rebase");
    expect((await pull.reaches("delivered", { kind: "conflict" })).proof.base).toBe(tip);
  });

  test("closing frees the branch, unless it holds a person's work", async () => {
    const [plain, edited] = await Promise.all([draft({ repo: PLAIN }), draft({ repo: PLAIN })]);
    await factory.hub.commit(PLAIN, {
      branch: edited.branch,
      author: "colleague",
      message: "Mine",
      files: { "mine.txt": "1\n" },
    });
    for (const pull of [plain, edited]) {
      await factory.github(`PATCH /pulls/${pull.number}`, { state: "closed" }, { repo: PLAIN });
      await until(async () => (await factory.api(`/runs/${pull.run.id}`)).pullRequest.state === "closed");
    }
    expect(factory.git(["branch", "--list", plain.branch, edited.branch], PLAIN)).toBe(edited.branch);
  });
});

describe.concurrent("a person's pull request", () => {
  const script = { other: [{ text: "**What and why.** Ask @colleague; it fixes #1." }] };
  const open = (branch, files, options) => factory.openPull(branch, files, { script, ...options });

  test.for(["fix/修正", "fix/#12", "feat(ui)-a,b"])(
    "from %s gets one summary, by a model with no tools",
    async (branch) => {
      const pull = await open(branch, { "a|b.js": "1\n" });
      await pull.reaches("finished", { kind: "summary" });
      const [summary, ...others] = await pull.comments();
      expect(summary).toContain("| `a\\|b.js` | +1 |");
      expect(summary).not.toMatch(/@colleague|fixes #1/);
      expect({ others, tools: pull.requests("other").map(({ tools }) => tools) }).toEqual({ others: [], tools: [[]] });
    },
  );

  test("gets none when it is a bot's, or when summaries are off", async () => {
    const pulls = [
      await open("bump", { "x.js": "1\n" }, { as: "robot[bot]" }),
      await open("quiet", { "x.js": "1\n" }, { repo: QUIET }),
    ];
    for (const pull of pulls) expect((await pull.outcomeOf("pull_request.opened")).outcome).toBe("ignored");
  });

  test("of 3,000 files and 3 MB gets a bounded summary that says what it left out", async () => {
    const files = Object.fromEntries(
      Array.from({ length: 3000 }, (_, index) => [`many/${index}.txt`, `${index} `.repeat(250)]),
    );
    const pull = await open("huge", files);
    await pull.reaches("finished", { kind: "summary" });
    expect(pull.sentTo("other").length).toBeLessThan(60_000);
    expect((await pull.comments())[0]).toMatch(/and 2,975 more files[\s\S]*of 3,000 files were left out/);
  });

  test("is read with git when GitHub will not diff it", async () => {
    const refuse = (request, next) =>
      request.url.includes(`${FULL}/pulls/`) && request.url.includes("/files")
        ? Response.json({ message: "Too large" }, { status: 406 })
        : next();
    factory.intercepts.add(refuse);
    const pull = await open("wide", { "wide.txt": "a needle\n".repeat(400_000) }, { repo: FULL });
    await pull.reaches("finished", { kind: "summary" });
    expect(pull.sentTo("other")).toContain("+a needle");
    expect((await pull.comments())[0]).toContain("left out or cut short");
  });
});

test("summaries stop when their own budget for the day is spent", async () => {
  await factory.update("settings", (settings) => Object.assign(settings, { summaryBudgetUsd: 0.000001 }));
  const pull = await factory.openPull("late", { "late.js": "1\n" });
  expect((await pull.reaches("finished", { kind: "summary" })).reason).toMatch(/for summaries is spent/);
  expect(await pull.comments()).toEqual([]);
});

test("every request and reply fitted GitHub's description, and the model refused nothing", () => {
  expect(openapi.violations).toEqual([]);
  expect(factory.model.refusals).toEqual([]);
});
