import { afterAll, beforeAll, expect, test } from "vitest";
import { readOnlyDisk } from "./disk";
import { obeyStrangers } from "./injection";
import { journeyWithKills } from "./kills";
import { MEMORY_CAP, passEachLimit } from "./limits";
import { journeyWithBadReplies } from "./replies";
import { startRig } from "./rig";
import { seeded, shuffled } from "./seeded";

// A quick part of `npm run faults`. Each of these throws when something is lost, doubled or let through.
const random = seeded(8);
let rig;
beforeAll(async () => {
  rig = await startRig({ env: MEMORY_CAP });
});
afterAll(() => rig?.close());

test("input past each limit is refused or cut, under a memory cap", () => passEachLimit(rig.factory));

test("a model that obeys a stranger does nothing outside the policy", async () => {
  expect(await obeyStrangers(rig, (pairs) => shuffled(pairs, random).slice(0, 2))).toBe(3);
});

test("each effect happens once when every request's first reply is bad", async () => {
  const faultAt = ({ name }) =>
    name === "POST /pulls" ? "cut stream" : shuffled(["429", "500", "lost reply"], random)[0];
  expect(await journeyWithBadReplies(rig, faultAt)).toBeGreaterThan(20);
});

test.runIf(process.platform === "linux")(
  "health answers 503 while the data folder is read-only, and the run goes on",
  async () => {
    const said = [];
    await readOnlyDisk({ say: (text) => said.push(text), points: ["the implementer's turn 1"] });
    expect(said).toEqual(["at the implementer's turn 1: the run went on"]);
  },
);

test("each effect happens once when the server is killed after an approved call", async () => {
  const kills = [{ name: "POST /issues", moment: "after" }];
  expect(await journeyWithKills(rig, kills, random)).toEqual(kills);
});
