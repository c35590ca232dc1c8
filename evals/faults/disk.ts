import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { API_SERVER, runToEnd, spawnApp, until } from "@/e2e/support/app";
import { journey, redeliverUnacknowledged } from "./journey";
import { withRig } from "./rig";

const POINTS = ["the analyst's turn 1", "the implementer's turn 1", "POST /pulls"];
const FAULT_MS = 30_000;

const MOUNT = 'cp -a "$1" "$1.seed" && mount -t tmpfs -o size=200m tmpfs "$1" && cp -a "$1.seed/." "$1" && echo && cat';

/** Puts a small disk in the folder's place, in a mount namespace of its own that lasts until `close`. Linux only. */
async function smallDisk(folder) {
  const holder = spawn("unshare", ["--map-root-user", "--mount", "sh", "-c", MOUNT, "sh", folder], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  await once(holder.stdout, "readable");
  assert.ok(holder.stdout.read(), "The small disk could not be made.");
  const filler = `/proc/${holder.pid}/root${folder}/filler`;
  const enter = ["nsenter", `--target=${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
  return {
    within: (command) => [...enter, "env", `--chdir=${process.cwd()}`, ...command],
    async fill() {
      const { stderr } = await runToEnd(["dd", "if=/dev/zero", `of=${filler}`, "bs=4k", "count=60000"]);
      assert.match(stderr, /No space left/);
    },
    free: () => rm(filler),
    close: () => holder.stdin.end(),
  };
}

/** The folder cannot be written for a while, at each of a few points. The same server goes on, and nothing is lost. */
async function throughDiskFault({ say, points = POINTS }, { launch, begin, end }) {
  return withRig({ launch }, async (rig) => {
    const { factory } = rig;
    const health = async () => (await fetch(`${factory.url}/api/health`)).status;
    for (const point of points) {
      let recovered = null;
      async function recover() {
        await sleep(FAULT_MS);
        const during = await health();
        await end(factory);
        await until(async () => (await health()) === 200);
        await redeliverUnacknowledged(factory);
        return during;
      }
      rig.onPoint = async ({ name }, send) => {
        const response = await send();
        if (name !== point || recovered) return response;
        await begin(factory);
        recovered = recover();
        return response;
      };
      await journey(factory);
      assert.equal(await recovered, 503, "health must say that nothing can be stored");
      say(`at ${point}: the run went on`);
    }
    return `${FAULT_MS / 1000} s at each of ${points.length} points, and no restart`;
  });
}

export async function disk(options) {
  let small = null;
  async function launch(variables) {
    small ??= await smallDisk(variables.FACTORY_DATA_DIR);
    return spawnApp(variables, small.within(API_SERVER)).ready();
  }
  const fault = { launch, begin: () => small.fill(), end: () => small.free() };
  return throughDiskFault(options, fault).finally(() => small?.close());
}

/** Root may write whatever the permissions say, so the server runs as another user, in a user namespace. Linux only. */
export function readOnlyDisk(options) {
  const launch = (variables) =>
    spawnApp(variables, ["unshare", "--map-user=1000", "--map-group=1000", ...API_SERVER]).ready();
  const chmod = (mode) => (factory) => runToEnd(["chmod", "-R", mode, factory.variables.FACTORY_DATA_DIR]);
  return throughDiskFault(options, { launch, begin: chmod("a-w"), end: chmod("u+w") });
}
