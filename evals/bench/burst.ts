import { randomUUID } from "node:crypto";
import { freePort, spawnApp, until } from "@/e2e/support/app";
import { bash, turn } from "@/e2e/support/stations";
import { quantile, timed, withFactory, within } from "./support";

const WEBHOOKS = 1000;
const SENDERS = 20;
const RUNS = 4;
const SERVER = ["node", "--import", "tsx", "--import", "./evals/bench/bare-route.mjs", "lib/server/main.ts"];

/** Returns each one's time to its acknowledgement, by id. */
async function send(factory, url, payload, count) {
  const [ids, times] = [Array.from({ length: count }, () => randomUUID()), new Map()];
  async function sender() {
    for (let id = ids.pop(); id; id = ids.pop()) {
      const post = async () => {
        const response = await factory.postWebhook("issues", payload, { id, url });
        await response.text();
        if (response.status !== 202) throw new Error(`A webhook was answered with ${response.status}.`);
      };
      times.set(id, await timed(post));
    }
  }
  await Promise.all(Array.from({ length: SENDERS }, sender));
  return times;
}

async function decidedIds(factory) {
  const ids = new Set();
  for (let cursor = ""; cursor !== null; ) {
    const { items, nextCursor } = await factory.api(`/deliveries?limit=1000&cursor=${cursor}`);
    for (const { id, outcome } of items) if (outcome !== "pending") ids.add(id);
    cursor = nextCursor;
  }
  return ids;
}

export async function burst() {
  const BARE_PORT = String(await freePort());
  const launch = (variables) => spawnApp({ ...variables, BARE_PORT }, SERVER).ready();
  return withFactory({ launch }, async (factory) => {
    const analyst = ({ turn: count }) => turn(bash(`sleep 1; echo ${count}`));
    const issues = await Promise.all(Array.from({ length: RUNS }, () => factory.label({ script: { analyst } })));
    await until(() => issues.every((issue) => issue.requests("analyst").length > 1));
    const payload = JSON.stringify(factory.hub.deliveries.find(({ payload }) => payload.action === "opened").payload);

    const urls = [`http://127.0.0.1:${BARE_PORT}`, factory.webhook.url];
    for (const url of urls) await send(factory, url, payload, WEBHOOKS / 10);
    await until(async () => (await factory.api("/deliveries?outcome=pending&limit=1")).items.length === 0);
    const bare = await send(factory, urls[0], payload, WEBHOOKS);
    const ours = await send(factory, urls[1], payload, WEBHOOKS);
    if ((await factory.api("/runs?status=running")).items.length < RUNS) throw new Error("The runs ended too soon.");

    await until(async () => (await factory.api("/deliveries?outcome=pending&limit=1")).items.length === 0);
    const lost = new Set(ours.keys()).difference(await decidedIds(factory)).size;
    const [figure, baseline] = [ours, bare].map((times) => quantile([...times.values()], 0.99));
    return [
      within(2, "Webhook acknowledgement p99 in a burst of 1,000, against a bare route", figure, baseline),
      { what: "Webhooks lost from that burst", figure: String(lost), target: "none", isMet: lost === 0 },
    ];
  });
}
