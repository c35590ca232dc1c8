import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import path from "node:path";
import { until } from "@/e2e/support/app";
import { call, classified, FIX, implementing, turn } from "@/e2e/support/stations";

const SCRIPT = { classifier: [classified({ labels: ["bug"] })], implementer: implementing(FIX) };

/**
 * A labelled issue becomes a draft. Then a triager asks for a second issue, which parks until it is approved.
 * It fails unless each effect happened exactly once. `onFailed` may resume a run that ended in failure.
 */
export async function journey(factory, { onFailed } = {}) {
  const issue = await factory.label({ script: SCRIPT });
  const line = await reaches(factory, async () => (await issue.runs())[0], "delivered", onFailed);

  const title = `Follow-up to ${issue.title}`;
  const turns = [turn(call("github__createIssue", { title })), { text: "I have asked." }];
  await issue.say(`@foreman ${factory.words("file a follow-up", turns, [{ text: "It is filed." }])}`, "triager");
  const session = async () => (await issue.runs("session"))[0];
  const { calls } = await reaches(factory, session, "parked", onFailed);
  const filed = async () => (await factory.github("GET /issues?per_page=100")).filter((each) => each.title === title);
  assert.equal((await filed()).length, 0, "the call ran before it was approved");
  const { id } = calls.find(({ status }) => status === "pending");
  await until(async () => {
    await factory.api(`/calls/${id}/approve`, {}).catch(() => {});
    return (await factory.api(`/calls/${id}`).catch(() => null))?.decidedBy;
  });
  await reaches(factory, session, "finished", onFailed);

  assert.equal((await filed()).length, 1, "the approved call must run once");
  await assertDeliveredOnce(factory, issue, line);
  const comments = await issue.comments();
  for (const words of ["Opened draft pull request", "I have asked.", "It is filed."])
    assert.equal(
      comments.filter((body) => body.includes(words)).length,
      1,
      `"${words}" in ${JSON.stringify(comments)}`,
    );
  if (!onFailed) assert.equal(comments.length, 4, `a comment too many: ${JSON.stringify(comments)}`);
}

export async function assertDeliveredOnce(factory, issue, run) {
  const pulls = await factory.github("GET /pulls?state=all&per_page=100");
  const own = pulls.filter(({ body }) => body?.includes(`Closes #${issue.number}\n`));
  assert.deepEqual(
    own.map(({ html_url, head }) => [html_url, head.sha]),
    [[run.pullRequestUrl, run.proof.commit]],
    "there must be one pull request, of the commit that was checked",
  );
}

export async function assertNoSandboxIsLeft(dataFolder) {
  assert.deepEqual(await readdir(path.join(dataFolder, "sandboxes", "live")), [], "a sandbox was left behind");
}

/** The server may be down at any moment, so a request that fails is only asked again. */
export async function reaches(factory, find, status, onFailed) {
  let last = null;
  const isThere = async () => {
    last = await find()
      .then(({ id }) => factory.api(`/runs/${id}`))
      .catch(() => null);
    if (last?.status === "failed" && onFailed) return onFailed(last).then(() => false);
    if (last?.endedAt && last.status !== status) throw new Error("It ended.");
    return last?.status === status && last;
  };
  return until(isThere).catch(() =>
    assert.fail(`The run is ${last?.status} and not ${status}: ${last?.reason}\n${factory.app.output.slice(-2000)}`),
  );
}

/** GitHub does not send a webhook twice. This does so only for those that Foreman never acknowledged. */
export async function redeliverUnacknowledged({ hub }) {
  await hub.settled();
  for (const { id } of hub.deliveries.filter(({ status }) => status !== 202)) await hub.redeliver(id);
}

/** The points of a journey in which nothing goes wrong, in order. */
export async function rehearse(rig) {
  const points = new Map();
  const usual = rig.onPoint;
  rig.onPoint = (point, send) => points.set(point.name, point) && send();
  await rig.journey();
  rig.onPoint = usual;
  return [...points.values()];
}
