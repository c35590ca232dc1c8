import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { diskOutage } from "./disk";
import { RunFailure } from "./run-failure";

test("running out of room is an outage even once there is room again, unless the repository's command said so", async () => {
  Object.assign(process.env, {
    FACTORY_DATA_DIR: tmpdir(),
    FACTORY_REPO: "acme/widgets",
    GITHUB_TOKEN: "none",
    FACTORY_SECRET: "s".repeat(32),
  });
  const said = "unable to write symref for HEAD: No space left on device";
  expect(await diskOutage(new Error(said))).toMatchObject({ service: "storage" });
  expect(await diskOutage(new RunFailure("setup", said))).toBeNull();
  expect(await diskOutage(new Error("Something else"))).toBeNull();
  expect(await diskOutage()).toBeNull();
});
