import { expect, test } from "vitest";
import {
  ask,
  asWriter,
  git,
  graphql,
  heard,
  hub,
  numbers,
  openPull,
  REPO,
  received,
  remote,
  tokens,
} from "@/e2e/support/hub";

test("refuses an absent head, an empty diff and a duplicate, even at once", async () => {
  const create = (head) => ask("writer", "POST pulls", { title: "Change", head, base: "trunk" });
  expect((await create("absent")).data.errors).toMatchObject([{ field: "head" }]);
  expect((await create("trunk")).data.errors[0].message).toBe("No commits between trunk and trunk");
  await hub.commit(REPO, { branch: "topic", files: { "b.txt": "new" } });
  const both = await Promise.all([create("topic"), create("acme:topic")]);
  expect(both.map(({ status }) => status).sort()).toEqual([201, 422]);
});

test("a push needs write, and moves the pull request and its ref", async () => {
  await openPull();
  await git("clone", "--branch=topic", remote("triager"), "work");
  await git("-C", "work", "mv", "a.txt", "修 正.txt");
  await git("-C", "work", "commit", "--message=Rename");
  await expect(git("-C", "work", "push", remote("wrong"), "topic")).rejects.toThrow("Authentication failed");
  await expect(git("-C", "work", "push")).rejects.toThrow("403");
  await expect(git("-C", "work", "push", remote("writer"), "HEAD:refs/pull/1/head")).rejects.toThrow("hidden ref");
  await git("-C", "work", "push", remote("writer"), "topic");
  const sha = (await git("-C", "work", "rev-parse", "HEAD")).stdout.trim();
  expect((await ask("writer", "GET pulls/1")).data).toMatchObject({ head: { sha }, commits: 2 });
  expect((await git("ls-remote", remote("writer"), "refs/pull/1/head")).stdout).toContain(sha);
  expect((await ask("writer", "GET pulls/1/files")).data).toMatchObject([
    { filename: "修 正.txt", previous_filename: "a.txt", additions: 1, deletions: 1 },
  ]);
  expect(await heard()).toEqual(["pull_request.opened", "pull_request.synchronize"]);
});

test("a draft or a conflict cannot be merged, and a merge closes its issue", async () => {
  await hub.fileIssue(REPO, { title: "Crash" });
  const { node_id } = await openPull({ body: "Closes #1", draft: true });
  const closers =
    '{ repository(owner: "acme", name: "widgets") { issue(number: 1) { closedByPullRequestsReferences(first: 5) { nodes { number state } } } } }';
  expect((await graphql("writer", closers)).data.repository.issue.closedByPullRequestsReferences.nodes).toEqual([
    { number: 2, state: "OPEN" },
  ]);
  expect((await ask("maintainer", "PUT pulls/2/merge")).status).toBe(405);
  const ready = `mutation { markPullRequestReadyForReview(input: { pullRequestId: "${node_id}" }) { clientMutationId } }`;
  expect((await graphql("stranger", ready)).errors).toMatchObject([{ type: "FORBIDDEN" }]);
  await graphql("writer", ready);

  await hub.commit(REPO, { files: { "a.txt": "one\nzwei\n" } });
  expect((await ask("writer", "GET pulls/2")).data).toMatchObject({
    draft: false,
    mergeable: false,
    mergeable_state: "dirty",
  });
  expect((await ask("maintainer", "PUT pulls/2/merge")).status).toBe(405);
  await hub.commit(REPO, { files: { "a.txt": "one\ntwo\n" } });
  expect((await ask("maintainer", "PUT pulls/2/merge", { sha: "0".repeat(40) })).status).toBe(409);
  expect((await ask("maintainer", "PUT pulls/2/merge")).data.merged).toBe(true);
  expect(atob((await ask("writer", "GET contents/a.txt")).data.content)).toBe("one\n2\n");
  expect(await numbers("GET issues?state=closed")).toEqual([2, 1]);
  expect((await ask("writer", "GET pulls/2/files")).data).toHaveLength(1);
});

test("a fork's branch is reached only by the pull ref, and its CI names no pull request", async () => {
  const fork = await hub.fork(REPO, "stranger");
  await hub.commit(fork, { branch: "factory/x", files: { "b.txt": "first" } });
  await ask("stranger", "POST pulls", { title: "Mine", head: "stranger:factory/x", base: "trunk" });
  const sha = await hub.commit(fork, { branch: "factory/x", files: { "b.txt": "second" } });
  expect((await ask("writer", "GET pulls/1")).data.head).toMatchObject({
    ref: "factory/x",
    sha,
    repo: { full_name: fork },
  });
  const { stdout: refs } = await git("ls-remote", remote("writer"));
  expect(refs).toContain(`${sha}\trefs/pull/1/head`);
  expect(refs).not.toContain("factory/x");
  expect(await numbers("GET pulls?head=acme:factory/x")).toEqual([]);
  await heard();
  await hub.addChecks(REPO, sha, [{ name: "test", conclusion: "failure" }]);
  await hub.settled();
  expect(received.at(-1).payload.check_suite).toMatchObject({
    head_branch: null,
    pull_requests: [],
    conclusion: "failure",
  });
});

test("a review comment must be on the diff, and nobody approves their own", async () => {
  await openPull();
  const review = (who, event, line) =>
    ask(who, "POST pulls/1/reviews", { event, comments: [{ path: "a.txt", line, body: "Why?" }] });
  expect((await review("writer", "APPROVE", 2)).status).toBe(422);
  expect((await review("maintainer", "COMMENT", 3)).status).toBe(422);
  await review("maintainer", "COMMENT", 2);
  expect((await ask("writer", "GET pulls/1/comments")).data).toMatchObject([
    { line: 2, diff_hunk: "@@ -1,2 +1,2 @@\n one\n-two\n+2" },
  ]);
});

test("lists 3,000 files at most, and refuses so large a diff", async () => {
  const pull = await openPull(
    {},
    Object.fromEntries(Array.from({ length: 3001 }, (_, index) => [`many/${index}`, "x"])),
  );
  expect(pull.changed_files).toBe(3001);
  expect((await ask("writer", "GET pulls/1/files?per_page=100&page=30")).data).toHaveLength(100);
  expect((await ask("writer", "GET pulls/1/files?per_page=100&page=31")).data).toEqual([]);
  const headers = { authorization: `token ${tokens.writer}`, accept: "application/vnd.github.diff" };
  expect((await fetch(pull.url, { headers })).status).toBe(406);
});

test("its page shows people's text as text", async () => {
  const markup = "<img src=x>";
  const pull = await openPull({ title: markup, body: markup }, { [markup]: markup });
  await ask("stranger", "POST issues/1/comments", { body: markup });
  const page = await (await fetch(pull.html_url, asWriter())).text();
  expect(page).not.toContain("<img");
  expect(page.match(/&lt;img src=x&gt;/g)).toHaveLength(6);
});

test("its page renders Markdown and folds, but no attribute or script link", async () => {
  const body =
    "<details>\n\n**Proven** `<sub>` <sub onclick=x> [link](javascript:x)\n\n</details>\n\nSee #7, not `#8` or [#9](#9).";
  const page = await (await fetch((await openPull({ body })).html_url, asWriter())).text();
  expect(page).toContain(
    '<details>\n<p><strong>Proven</strong> <code>&lt;sub&gt;</code> &lt;sub onclick=x&gt; <a href="">link</a></p>\n</details>',
  );
  expect(page).toContain(`<p>See <a href="/${REPO}/issues/7">#7</a>, not <code>#8</code> or <a href="#9">#9</a>.`);
});
