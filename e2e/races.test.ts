import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freePort, spawnApp, until } from "./support/app";
import { chatWith } from "./support/conversations";
import { API_TOKEN, startFactory } from "./support/factory";
import { startPostgres } from "./support/postgres";
import { call, never } from "./support/stations";

// `evals/simulation` orders every statement. These go through HTTP and real processes, and leave the order to chance.
const ROUNDS = 15;

let postgres, factory, other, otherUrl;
beforeAll(async () => {
  postgres = await startPostgres();
  factory = await startFactory({
    proves: false,
    env: { DATABASE_URL: postgres.url, FACTORY_SECRET: "one-secret-for-every-node" },
  });
});
afterAll(async () => {
  await Promise.all([other?.end(), factory?.close()]);
  await postgres?.close();
});

async function post(url, route, afterMs = 0) {
  await sleep(afterMs);
  const headers = { authorization: `Bearer ${API_TOKEN}` };
  const response = await fetch(`${url}/api/v1${route}`, { method: "POST", headers, body: "{}" });
  const { error } = await response.json();
  expect([200, 409], error?.message).toContain(response.status);
  return { isAccepted: response.ok, message: error?.message };
}

const issuesCalled = async (title) =>
  (await factory.github("GET /issues?state=all&per_page=100")).filter((issue) => issue.title === title).length;

describe.for(["one node", "two nodes"])("on Postgres with %s", (nodes) => {
  beforeAll(async () => {
    otherUrl = factory.url;
    if (nodes === "one node") return;
    const PORT = String(await freePort());
    other = await spawnApp({
      ...factory.variables,
      PORT,
      FACTORY_DATA_DIR: path.join(factory.folder, "other"),
    }).ready();
    otherUrl = `http://127.0.0.1:${PORT}`;
  });

  test("of running a queued call and rejecting it, one wins and the other is told", async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const title = `Run or reject ${round} on ${nodes}`;
      const { id } = await factory.api("/calls", { tool: "github__createIssue", args: { title } });
      const [ran, rejected] = await Promise.all([
        post(factory.url, `/calls/${id}/run`),
        post(otherUrl, `/calls/${id}/reject`, round),
      ]);
      expect(ran.isAccepted).toBe(!rejected.isAccepted);
      expect(ran.message ?? rejected.message).toContain("token");
      expect(await issuesCalled(title)).toBe(Number(ran.isAccepted));
    }
  });

  test("raising the runs at once starts those that waited", async () => {
    await factory.update("settings", (settings) => Object.assign(settings, { runsAtOnce: 1 }));
    const title = `Never triaged on ${nodes}`;
    const requests = factory.script(title, { classifier: never });
    const runs = await Promise.all([1, 2, 3].map((index) => factory.api("/runs", { title: `${title} ${index}` })));
    const queued = async () => (await factory.api("/runs?status=queued")).items.filter(({ cause }) => cause === "turn");
    await until(async () => requests.length === 1 && (await queued()).length === 2);
    await factory.update("settings", (settings) => Object.assign(settings, { runsAtOnce: 3 }));
    await until(() => requests.length === 3);
    for (const { id } of runs) await post(otherUrl, `/runs/${id}/stop`);
    for (const { id } of runs) await factory.run(id, "stopped");
  });

  test("approve, reject and stop at once end one way", async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const title = `Three ways ${round} on ${nodes}`;
      const parked = await chatWith(factory, { askBeforeWriting: true }).use(call("github__createIssue", { title }));
      const [{ id }, runId] = [parked.call, parked.run.id];
      const [approved, rejected, stopped] = await Promise.all([
        post(factory.url, `/calls/${id}/approve`),
        post(otherUrl, `/calls/${id}/reject`, round % 5),
        post(otherUrl, `/runs/${runId}/stop`, 3 * (round % 4)),
      ]);
      expect(approved.isAccepted && rejected.isAccepted).toBe(false);
      await until(async () => (await factory.api(`/runs/${runId}`)).endedAt);
      const { status } = await factory.api(`/calls/${id}`);
      expect(approved.isAccepted ? ["succeeded", stopped.isAccepted && "rejected"] : ["rejected"]).toContain(status);
      expect(await issuesCalled(title)).toBe(Number(status === "succeeded"));
    }
    expect(factory.app.output + (other?.output ?? "")).not.toContain("deadlock");
  });
});
