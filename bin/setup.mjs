import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { digest, IS_PACKAGE, ROOT, sourceFiles } from "./home.mjs";
import { Stop, step } from "./process.mjs";
import { nodeVersion } from "./toolchain.mjs";

const LOCKFILE = "package-lock.json";
const stampOf = (/** @type {string} */ output) => path.join(ROOT, output, ".foreman-stamp");
const madeFrom = (/** @type {string[]} */ inputs, node = nodeVersion()) => digest(inputs, node.split(".")[0]);

/**
 * Does a step unless its output was made from these same inputs.
 * @param {string} output
 * @param {string[]} inputs
 * @param {string} title
 * @param {string[]} command
 */
async function unlessCurrent(output, inputs, title, command) {
  const stamp = stampOf(output);
  const wanted = madeFrom(inputs);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  await step(title, command);
  writeFileSync(stamp, wanted);
}

export async function ensureInstalled() {
  if (IS_PACKAGE && existsSync(ROOT)) return;
  if (IS_PACKAGE)
    throw new Stop("This copy of Foreman was never built. Install it again, and let npm run its scripts.");
  const install = ["npm", "ci", "--include=dev", "--global=false", "--loglevel=error"];
  await unlessCurrent("node_modules", [LOCKFILE], "Installing packages", install);
}

/**
 * For when npm has just installed the packages, as it does before it packs Foreman from git. If it left nothing out,
 * `ensureInstalled` need not install them again.
 */
export function acceptInstall() {
  const files = [LOCKFILE, "node_modules/.package-lock.json"].map((file) => path.join(ROOT, file));
  // The lists cannot tell an optional package that was left out from one that is for another platform.
  if (!files.every(existsSync) || process.env.npm_config_omit) return;
  const [locked, installed] = files.map((file) => JSON.parse(readFileSync(file, "utf8")).packages);
  const isWhole = Object.entries(locked).every(([folder, { version, optional }]) =>
    installed[folder] ? installed[folder].version === version : optional || folder === "",
  );
  if (isWhole) writeFileSync(stampOf("node_modules"), madeFrom([LOCKFILE], process.versions.node));
}

export async function ensureBuilt() {
  if (IS_PACKAGE) return;
  await unlessCurrent(".next", sourceFiles(), "Building", ["node", "node_modules/next/dist/bin/next", "build"]);
}
