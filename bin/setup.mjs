import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { ROOT, step } from "./process.mjs";
import { nodeVersion } from "./toolchain.mjs";

const SOURCE_FOLDERS = ["app", "components", "db", "lib", "public", "stations"];
const NOT_BUILT = /\.test\.ts$|\.well-known|\.gitignore$|next-env\.d\.ts$/;

/** @param {string[]} files */
function digest(files) {
  const hash = createHash("sha256").update(`${ROOT} ${nodeVersion().split(".")[0]}`);
  for (const file of files.sort()) hash.update(file).update(readFileSync(path.join(ROOT, file)));
  return hash.digest("hex");
}

function sourceFiles() {
  const nested = SOURCE_FOLDERS.filter((folder) => existsSync(path.join(ROOT, folder))).flatMap((folder) =>
    readdirSync(path.join(ROOT, folder), { recursive: true }).map((file) => path.join(folder, String(file))),
  );
  const atRoot = readdirSync(ROOT).filter((file) => /\.(?:ts|mjs)$|^package-lock\.json$/.test(file));
  return [...nested, ...atRoot].filter((file) => !NOT_BUILT.test(file) && statSync(path.join(ROOT, file)).isFile());
}

/**
 * Does a step unless its output was made from these same inputs.
 * @param {string} output
 * @param {string[]} inputs
 * @param {string} title
 * @param {string[]} command
 */
async function unlessCurrent(output, inputs, title, command) {
  const stamp = path.join(ROOT, output, ".foreman-stamp");
  const wanted = digest(inputs);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  await step(title, command);
  writeFileSync(stamp, wanted);
}

export const ensureInstalled = () =>
  unlessCurrent("node_modules", ["package-lock.json"], "Installing packages", [
    "npm",
    "ci",
    "--include=dev",
    "--loglevel=error",
  ]);

export const ensureBuilt = () =>
  unlessCurrent(".next", sourceFiles(), "Building", ["node", "node_modules/next/dist/bin/next", "build"]);
