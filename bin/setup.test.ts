import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";

const TOOL = { "node_modules/tool": { version: "2.0.0" } };
const LOCKED = { "": { version: "1.0.0" }, ...TOOL, "node_modules/tool-darwin": { version: "2.0.0", optional: true } };

test.for([
  ["is kept when it is whole", TOOL, {}, false],
  ["is made again when it lacks a package", {}, {}, true],
  ["is made again when it has another version", { "node_modules/tool": { version: "2.0.1" } }, {}, true],
  ["is made again when npm left out the optional packages", TOOL, { npm_config_omit: "optional" }, true],
])("an install that npm made by itself %s", ([, installed, config, isRepeated]) => {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "foreman-launcher-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  cpSync(import.meta.dirname, path.join(root, "bin"), { recursive: true });
  mkdirSync(path.join(root, "node_modules"));
  writeFileSync(path.join(root, "package-lock.json"), JSON.stringify({ packages: LOCKED }));
  writeFileSync(path.join(root, "node_modules/.package-lock.json"), JSON.stringify({ packages: installed }));
  writeFileSync(path.join(root, "bin/npm"), '#!/bin/sh\necho "npm $1"\n', { mode: 0o755 });
  const PATH = [path.join(root, "bin"), path.dirname(process.execPath)].join(path.delimiter);
  const node = (args, env) => spawnSync("node", args, { cwd: root, env: { PATH, ...env }, encoding: "utf8" });

  node(["bin/foreman.mjs", "pack"], { npm_lifecycle_event: "prepare", INIT_CWD: root, ...config });
  const { status, stderr } = node(["-e", 'import("./bin/setup.mjs").then((setup) => setup.ensureInstalled())']);
  expect({ status, isRepeated: stderr.includes("npm ci") }, stderr).toEqual({ status: 0, isRepeated });
});
