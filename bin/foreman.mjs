#!/usr/bin/env node
// The launcher. It runs on Node 20 with nothing installed, since installing is its job.
import path from "node:path";
import { ROOT, run, Stop } from "./process.mjs";
import { ensureBuilt, ensureInstalled } from "./setup.mjs";
import { ensureToolchain } from "./toolchain.mjs";

/** The channel lets the server notice when the launcher is gone. */
const serve = (/** @type {"production" | "development"} */ mode) =>
  run(["node", "--import", "tsx", "lib/server/main.ts", ...(mode === "development" ? ["--dev"] : [])], {
    stdio: ["inherit", "inherit", "inherit", "ipc"],
    env: { ...process.env, NODE_ENV: mode },
  });

/** @type {Record<string, (args: string[]) => Promise<number>>} */
const COMMANDS = {
  start: () => ensureBuilt().then(() => serve("production")),
  dev: () => serve("development"),
  build: () => ensureBuilt().then(() => 0),
  test: (args) => ensureBuilt().then(() => run(["vitest", "run", ...args])),
  validate: async () => (await run(["biome", "ci", "."])) || run(["tsc"]),
};

const [name = "", ...args] = process.argv.slice(2);
try {
  const command = Object.hasOwn(COMMANDS, name) && COMMANDS[name];
  if (!command) throw new Stop(`Usage: foreman <${Object.keys(COMMANDS).join(" | ")}>`);
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  await ensureToolchain();
  await ensureInstalled();
  process.env.PATH += `${path.delimiter}${path.join(ROOT, "node_modules", ".bin")}`;
  process.exit(await command(args));
} catch (error) {
  console.error(error instanceof Stop ? error.message : error);
  process.exit(1);
}
