import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { endLeftover } from "./process";

test("a PID file ends the server that it was written for, and not a later process with the same number", async () => {
  const folder = mkdtempSync(path.join(tmpdir(), "foreman-pid-"));
  const file = path.join(folder, "docs.pid");
  const child = spawn("sleep", ["120"], { detached: true });
  onTestFinished(() => {
    child.kill();
    rmSync(folder, { recursive: true });
  });
  await once(child, "spawn");
  vi.stubEnv("PATH", "");

  writeFileSync(file, `${child.pid}\n`);
  utimesSync(file, 0, 0);
  await endLeftover(file);
  expect([child.signalCode, existsSync(file)]).toEqual([null, false]);

  writeFileSync(file, `${child.pid}\n`);
  const [[, signal]] = await Promise.all([once(child, "exit"), endLeftover(file)]);
  expect(signal).toBe("SIGTERM");
});
