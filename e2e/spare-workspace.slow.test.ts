import { globSync, readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { until } from "./support/app";
import { REPO, startFactory } from "./support/factory";
import { bash, FIX, implementing, NEW_TEST, never, planned, reviewed, turn, WIDGETS } from "./support/stations";

const HANGING = "acme/hanging";
const files = { ...WIDGETS, ".gitignore": "built\n" };
const BUILD = 'echo "$(git branch --show-current) $RANDOM$RANDOM" > built';
const isForWork = (built) => built.startsWith("factory/");

let factory;
beforeAll(async () => {
  const repos = {
    [REPO]: { setupCommand: BUILD },
    [HANGING]: { setupCommand: `${BUILD}; ! grep -q ^factory/ built || sleep 600` },
  };
  factory = await startFactory({
    repos: { [REPO]: { files }, [HANGING]: { files } },
    settings: { repos },
    env: { FACTORY_STEP_SECONDS: "5" },
  });
});
afterAll(() => factory.close());

const pastStep = () => new Promise((resolve) => setTimeout(resolve, 5000));
const inSandboxes = (pattern) => globSync(path.join(factory.folder, "data/sandboxes/live", pattern));
const builtForWork = () =>
  inSandboxes("*/repo/built")
    .map((file) => readFileSync(file, "utf8").trim())
    .find(isForWork);

test("the implementer's sandbox is built while the analyst thinks, and no station gets another's", async () => {
  let spare;
  const analyst = async () => {
    spare = await until(builtForWork);
    await pastStep();
    return planned();
  };
  const implementer = [turn(bash("cat built; echo used > built")), ...implementing(FIX, NEW_TEST)];
  const reviewer = [turn(bash("cat built sum.js")), reviewed];
  const issue = await factory.label({ script: { analyst, implementer, reviewer } });
  await issue.draft();
  expect(issue.requests("implementer")[1].results[0]).toContain(spare);
  expect(issue.requests("reviewer")[1].results[0]).toMatch(/^factory\/[\s\S]*a \+ b, 0/);
  expect(inSandboxes("*")).toEqual([]);
});

test("a spare that was built by a recipe which has since changed is not used", async () => {
  const analyst = async () => {
    await until(builtForWork);
    await factory.update("settings", ({ repos }) => Object.assign(repos[REPO], { setupCommand: "echo anew > built" }));
    await pastStep();
    return planned();
  };
  const implementer = [turn(bash("cat built")), ...implementing(FIX, NEW_TEST)];
  const issue = await factory.label({ script: { analyst, implementer } });
  await issue.draft();
  expect(issue.requests("implementer")[1].results[0]).toMatch(/^anew/);
});

test.for([
  ["is at work", never],
  ["has finished", planned],
])("a stop ends a build that runs ahead, when the analyst %s", async ([, analyst]) => {
  const issue = await factory.label({ repo: HANGING, script: { analyst: () => analyst() } });
  await until(builtForWork);
  await issue.say("@foreman stop");
  await issue.reaches("stopped");
  expect(inSandboxes("*")).toEqual([]);
});
