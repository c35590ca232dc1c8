import { afterAll, beforeAll, expect, test } from "vitest";
import { sceneOf } from "./schedule";
import { openSimulation } from "./simulate";

let simulation;
beforeAll(async () => {
  simulation = await openSimulation();
});
afterAll(() => simulation?.close());

test("the first schedules lose, double and strand nothing", async () => {
  for (let seed = 1; seed <= 60; seed++) expect(await simulation.play(seed)).toMatchObject({ seed, faults: [] });
});

test("a run that is stopped while an outage hides its draft says that there may be one", async () => {
  expect(await simulation.play(659)).toMatchObject({ scene: "line", events: ["outage", "outage", "stop"], faults: [] });
});

test("it finds the race between running a call and rejecting it, when that is put back", async () => {
  const fault = "A rejection was accepted, and the call ran.";
  let faults = [];
  for (let seed = 1; !faults.includes(fault) && seed <= 2000; seed++)
    if (sceneOf(seed) === "operator") ({ faults } = await simulation.play(seed, "reject-race"));
  expect(faults).toContain(fault);
});
