import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { descendantsOf, freePort, spawnApp, stillRunning, until } from "./support/app";

// The rest of what the launcher does is tested on an installed package, in package.slow.test.ts.
test("in a checkout, `npm start` prints a sign-in link, a second on its data folder is refused, and stopping npm leaves no process", async () => {
  const env = {
    PORT: String(await freePort()),
    FACTORY_DATA_DIR: await mkdtemp(path.join(tmpdir(), "foreman-start-")),
  };
  onTestFinished(() => rm(env.FACTORY_DATA_DIR, { recursive: true, force: true }));
  const app = await spawnApp(env, ["npm", "start"], { stdio: ["ignore", "pipe", "pipe"] }).ready();
  const second = spawnApp({ ...env, PORT: String(await freePort()) });
  await expect(second.ready()).rejects.toThrow("Another Foreman is using the data folder");
  const started = descendantsOf(app.pid);
  await app.end("SIGTERM");
  expect(app.output).toContain(`Sign in: http://127.0.0.1:${env.PORT}/`);
  await until(async () => (await stillRunning(started)).length === 0, 15_000);
});
