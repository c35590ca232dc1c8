import examples from "@octokit/webhooks-examples";
import { expect, test } from "vitest";
import { ask, graphql, heard, hub, openPull, REPO, received, receiver } from "@/e2e/support/hub";

test("each change sends its signed event, with the parts that GitHub's examples have", async () => {
  await ask("writer", "POST issues", { title: "Crash", labels: ["bug", "factory"] });
  await ask("writer", "PATCH issues/1", { body: "More", labels: ["bug"], state: "closed" });
  await ask("writer", "PATCH issues/1", { state: "open" });
  const { data: comment } = await ask("writer", "POST issues/1/comments", { body: "Seen" });
  await ask("writer", `PATCH issues/comments/${comment.id}`, { body: "Seen twice" });
  const { node_id } = await openPull({ draft: true });
  await hub.commit(REPO, { branch: "topic", files: { "b.txt": "new" } });
  await graphql(
    "writer",
    `mutation { markPullRequestReadyForReview(input: { pullRequestId: "${node_id}" }) { clientMutationId } }`,
  );
  await ask("maintainer", "POST pulls/2/reviews", {
    event: "REQUEST_CHANGES",
    comments: [{ path: "a.txt", line: 2, body: "No" }],
  });
  await hub.addWorkflowRun(REPO, "topic", [{ name: "test", conclusion: "failure" }]);
  for (const state of ["closed", "open"]) await ask("writer", "PATCH pulls/2", { state });
  await hub.settled();

  for (const { event, payload } of received) {
    const real = examples.find(({ name }) => name === event).examples.filter(({ action }) => action === payload.action);
    const always = Object.keys(real[0] ?? {}).filter((key) => real.every((example) => key in example));
    const expected = always.filter((key) => !["organization", "installation"].includes(key));
    expect(Object.keys(payload), `${event}.${payload.action}`).toEqual(expect.arrayContaining(expected));
  }
  const actions = (event, ...names) => names.map((action) => `${event}.${action}`);
  expect(await heard()).toEqual([
    ...actions("issues", "opened", "labeled", "labeled", "edited", "unlabeled", "closed", "reopened"),
    ...actions("issue_comment", "created", "edited"),
    ...actions("pull_request", "opened", "synchronize", "ready_for_review"),
    "pull_request_review.submitted",
    "pull_request_review_comment.created",
    ...["check_run", "check_suite", "workflow_run"].map((event) => `${event}.completed`),
    ...actions("pull_request", "closed", "reopened"),
  ]);
});

test("can be redelivered, pointed elsewhere and turned off", async () => {
  await hub.fileIssue(REPO, { title: "Heard" });
  await hub.settled();
  const [{ id }] = hub.deliveries;
  expect(await hub.redeliver(id)).toBe(202);
  expect(received.map((delivery) => delivery.id)).toEqual([id, id]);
  hub.setWebhook({ url: receiver.url, secret: "another" });
  expect(await hub.redeliver(id)).toBe(401);
  hub.setWebhook(null);
  await hub.fileIssue(REPO, { title: "Unheard" });
  expect(hub.deliveries).toHaveLength(1);
});
