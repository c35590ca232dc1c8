// Runs before each test file. Files share a process so that packages load once, and this keeps them apart all the same.
import { syncBuiltinESMExports } from "node:module";
import tls from "node:tls";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { afterAll, vi } from "vitest";

/** All but the process that starts programs, which remembers nothing and would be left running. */
const SINGLETON = /^foreman\.(?!spawner$)/;
const variables = { ...process.env };
const { setInterval } = globalThis;
const { connect } = tls;

// Foreman's own modules are evaluated again for each file, and so is the `env()` that one of them holds.
vi.resetModules();

afterAll(async () => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  Object.assign(globalThis, { setInterval, foremanDatabase: undefined });
  tls.connect = connect;
  syncBuiltinESMExports();
  vi.unstubAllGlobals();
  await SandboxManager.reset();
  for (const name of Object.keys(process.env)) if (!(name in variables)) delete process.env[name];
  Object.assign(process.env, variables);
  for (const key of Object.getOwnPropertySymbols(globalThis))
    if (SINGLETON.test(key.description ?? "")) delete globalThis[key];
});
