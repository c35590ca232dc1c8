import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { shell } from "../exec";
import { createLocalSandboxes } from ".";

let folder, sandboxes, box;
const sh = (script, options = {}, sandbox = box) => shell(sandbox, script, { timeoutMs: 20_000, ...options });

beforeAll(async () => {
  process.env.GITHUB_TOKEN = "canary-in-the-environment";
  folder = await mkdtemp(path.join(tmpdir(), "foreman-sandbox-"));
  sandboxes = createLocalSandboxes({ root: path.join(folder, "sandboxes") });
  await sandboxes.verify();
  box = await sandboxes.create("first");
});
afterAll(() => rm(folder, { recursive: true, force: true }));

test("the host's environment is out of reach", async () => {
  const { output } = await sh("env; cat /proc/*/environ");
  expect(output).toContain("HOME=");
  expect(output).not.toContain("canary-in-the-environment");
});

test("a file outside the workspace cannot be read or written, directly or by a link", async () => {
  const canary = path.join(folder, "canary");
  await writeFile(canary, "tweet");
  const { output } = await sh('cat "$FILE"; ln -s "$FILE" link; cat link', { env: { FILE: canary } });
  expect(output).toMatch(/No such file[\s\S]*No such file/);
  expect(await box.readFile(canary, { maxBytes: 100 })).toBeNull();
  expect(await box.readFile("link", { maxBytes: 100 })).toBeNull();
  await box.writeFile("link", "changed").catch(() => {});
  expect(await readFile(canary, "utf8")).toBe("tweet");
});

test("Foreman's own folder and a sibling sandbox are out of reach", async () => {
  const sibling = await sandboxes.create("sibling");
  await sibling.writeFile("sibling-marker", "x");
  const env = { OWN: path.join(process.cwd(), "package.json"), SIBLING: path.join(folder, "sandboxes/live/sibling") };
  const { output } = await sh('for it in "$OWN" "$SIBLING" sibling-marker; do test -e "$it"; echo $?; done', { env });
  expect(output).toBe("1\n1\n1\n");
});

test("a port on the host is out of reach, directly and through the proxy, and the sandbox has its own loopback", async () => {
  let hits = 0;
  const server = createServer((_, response) => response.end(String(++hits))).listen(0, "127.0.0.1");
  await new Promise((resolve) => server.once("listening", resolve));
  const env = { URL: `http://127.0.0.1:${server.address().port}/` };
  const direct = await sh('git ls-remote "$URL"', { env });
  const proxied = await sh('no_proxy= NO_PROXY= git ls-remote "$URL"', { env });
  server.close();
  expect(direct.output).toMatch(/Failed to connect/);
  expect(proxied.output).toMatch(/403/);
  expect(hits).toBe(0);

  const own = `node -e 'const s = require("http").createServer((_, r) => r.end("own")).listen(8080, async () => { console.log(await (await fetch("http://localhost:8080")).text()); process.exit() })'`;
  expect((await sh(own)).output).toBe("own\n");
});

test("a command that never exits is ended with all that it started, and its output so far comes back", async () => {
  const result = await sh("echo started; (setsid sh -c 'while :; do echo >> ticks; sleep 0.02; done' &); sleep 600", {
    timeoutMs: 1000,
  });
  expect(result).toMatchObject({ timedOut: true, output: "started\n" });
  expect((await sh("a=$(wc -l < ticks); sleep 0.2; test $a = $(wc -l < ticks)")).exitCode).toBe(0);
});

test("a background process ends with its command", async () => {
  await sh("nohup sh -c 'sleep 0.2; touch late' >/dev/null 2>&1 &");
  expect((await sh("sleep 0.5; test -e late")).exitCode).toBe(1);
});

test("an abort ends the command and throws its reason", async () => {
  await expect(sh("sleep 600", { signal: AbortSignal.timeout(200) })).rejects.toThrow(/timeout/);
});

test("endless output keeps both ends in bounded memory", async () => {
  const { output } = await sh("echo first; head -c 50000000 /dev/zero | tr '\\0' x; echo last");
  expect(output.length).toBeLessThan(2.3 * 1024 * 1024);
  expect(output).toMatch(/^first\nx+\n\[[\d,]+ bytes left out\]\nx+last\n$/);
});

test("copies of a snapshot share no writable file", async () => {
  const source = await sandboxes.create("source");
  await sh("echo original > file; echo cached > ~/cache", {}, source);
  await source.snapshot("key");
  const one = await sandboxes.create("one", { snapshot: "key" });
  await sh("echo changed >> file", {}, one);
  const two = await sandboxes.create("two", { snapshot: "key" });
  expect((await sh("cat file ~/cache", {}, two)).output).toBe("original\ncached\n");
  expect(await sandboxes.get("source")).toBeNull();
  await sandboxes.pruneSnapshots(0);
  expect(await sandboxes.hasSnapshot("key")).toBe(false);
});

test("a command can be found again, polled and killed", async () => {
  const { id } = await box.start({ cmd: "sleep", args: ["600"], timeoutMs: 60_000 });
  const found = await (await sandboxes.get("first")).command(id);
  expect(await found.poll()).toBeNull();
  await found.kill();
  expect((await found.wait()).exitCode).toBe(137);
});
