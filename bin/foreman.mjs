#!/usr/bin/env node
// The launcher. It runs on Node 20 with nothing installed, since installing is its job.
import path from "node:path";
import { IS_PACKAGE, ROOT } from "./home.mjs";
import { run, Stop } from "./process.mjs";
import { acceptInstall, ensureBuilt, ensureInstalled } from "./setup.mjs";
import { ensureTestPrograms } from "./test-programs.mjs";
import { ensureToolchain } from "./toolchain.mjs";

const TYPESCRIPT = ["node", "--import", "tsx"];

const SERVER = IS_PACKAGE ? ["node", "lib/server/main.js"] : [...TYPESCRIPT, "lib/server/main.ts"];

/** @param {string[]} args */
async function commandLine(args) {
  const folder = IS_PACKAGE ? ROOT : (await import("./compiled.mjs")).compiledFolder(["lib/cli/main.ts"]);
  return run(["node", path.join(folder, "lib/cli/main.js"), ...args]);
}

/** The channel lets the server notice when the launcher is gone. */
const serve = (/** @type {"production" | "development"} */ mode) =>
  run([...SERVER, ...(mode === "development" ? ["--dev"] : [])], {
    stdio: ["inherit", "inherit", "inherit", "ipc"],
    env: { ...process.env, NODE_ENV: mode },
  });

/** @param {string[]} command */
async function withEverything(command) {
  await ensureTestPrograms();
  await ensureBuilt();
  return run(command);
}

/**
 * What needs a build or a checkout. Every other command is in `lib/cli`.
 * @type {Record<string, (args: string[]) => Promise<number>>}
 */
const COMMANDS = {
  start: () => ensureBuilt().then(() => serve("production")),
  build: () => ensureBuilt().then(() => 0),
  ...(!IS_PACKAGE && {
    pack: () => ensureBuilt().then(() => run(["node", "bin/pack.mjs"], { stdio: ["ignore", 2, 2] })),
    dev: () => serve("development"),
    test: (args) => withEverything(["vitest", "run", ...args]),
    "test-quick": (args) => run(["vitest", "run", "--project", "quick", ...args]),
    validate: async () => (await run(["biome", "ci", "."])) || (await run(["tsc"])) || commandLine(["check-stations"]),
    eval: (args) => withEverything([...TYPESCRIPT, "evals/behaviour/main.ts", ...args]),
    bench: (args) => withEverything([...TYPESCRIPT, "evals/bench/main.ts", ...args]),
    simulate: (args) => withEverything([...TYPESCRIPT, "evals/simulation/main.ts", ...args]),
    faults: (args) => withEverything([...TYPESCRIPT, "evals/faults/main.ts", ...args]),
  }),
};

const [name = "", ...args] = process.argv.slice(2);

// npm runs `prepare` to pack Foreman and to install it from git, but also after each install in a checkout.
const isOwnInstall =
  process.env.INIT_CWD?.startsWith(ROOT) && !/^(?:pack|publish)$/.test(process.env.npm_command ?? "");
if (name === "pack" && process.env.npm_lifecycle_event === "prepare" && isOwnInstall) {
  acceptInstall();
  process.exit(0);
}

try {
  // `start` and `build` take no arguments, so any that they are given go to the parser, for its help or its refusal.
  const isOwn = Object.hasOwn(COMMANDS, name) && !(["start", "build"].includes(name) && args.length > 0);
  const command = isOwn ? COMMANDS[name] : undefined;
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  process.env.FOREMAN_CWD = process.cwd();
  await ensureToolchain({
    withPrograms: (command !== undefined && name !== "pack") || ["backtest", "prove"].includes(name),
  });
  await ensureInstalled();
  process.env.PATH += `${path.delimiter}${path.join(ROOT, "node_modules", ".bin")}`;
  process.exit(await (command?.(args) ?? commandLine(process.argv.slice(2))));
} catch (error) {
  console.error(error instanceof Stop ? error.message : error);
  process.exit(1);
}
