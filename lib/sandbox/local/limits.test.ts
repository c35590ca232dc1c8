import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import http from "node:http";
import https from "node:https";
import { tmpdir } from "node:os";
import path from "node:path";
import { getCACertificates, setDefaultCACertificates } from "node:tls";
import { afterAll, beforeAll, expect, test } from "vitest";
import { shell } from "../exec";
import { createLocalSandboxes } from ".";

// Each greedy command here would stop by itself at a few times its cap.
let folder, sandboxes, box, registries;
const heard = [];
const authorities = getCACertificates();
const sh = (script, sandbox = box) => shell(sandbox, script, { timeoutMs: 30_000 });

beforeAll(async () => {
  folder = await mkdtemp(path.join(tmpdir(), "foreman-limits-"));
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(folder, name));
  const making = "req -x509 -newkey rsa:2048 -nodes -subj /CN=registry -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...making.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  setDefaultCACertificates([await readFile(cert)]);
  const answer = (request, response) => response.end(String(heard.push(request.method)));
  registries = {
    http: http.createServer(answer),
    https: https.createServer({ key: await readFile(key), cert: await readFile(cert) }, answer),
  };
  for (const server of Object.values(registries)) await once(server.listen(0, "127.0.0.1"), "listening");
  process.env.PIP_INDEX_URL = `https://127.0.0.1:${registries.https.address().port}/simple`;
  const caps = { memoryMb: 100, processes: 40, diskMb: 20 };
  sandboxes = createLocalSandboxes({ root: path.join(folder, "sandboxes"), caps });
  box = await sandboxes.create("greedy");
});
afterAll(async () => {
  setDefaultCACertificates(authorities);
  for (const server of Object.values(registries)) server.close();
  await rm(folder, { recursive: true, force: true });
});

test.each(["http", "https"])("a registry can be read over %s, and nothing can be uploaded to it", async (scheme) => {
  heard.length = 0;
  const url = `${scheme}://127.0.0.1:${registries[scheme].address().port}/package`;
  const requests = ["", "-X PUT -d source", "-d source", "-X DELETE", "-X GET -d source"];
  const curl = (how) => `no_proxy= NO_PROXY= curl -so /dev/null -w '%{http_code} ' ${how} ${url}`;
  expect((await sh(requests.map(curl).join("\n"))).output).toBe("200 403 403 403 403 ");
  expect(heard).toEqual(["GET"]);
});

const holding = (megabytes) => `{ head -c ${megabytes}M /dev/zero; sleep 20; } | tail -n 1`;

test.each([
  ["memory cap of 100 MB", `for i in 1 2 3 4; do ${holding(40)} & done; wait`],
  ["cap of 40 processes", "for i in $(seq 60); do (setsid sleep 20 &); done; sleep 20"],
  ["disk cap of 20 MB", "for i in 1 2 3 4; do head -c 8M /dev/zero > /tmp/fill$i; done; sleep 20"],
  [
    "disk cap of 20 MB",
    "for i in 1 2 3 4; do exec {f}>/tmp/fill; rm /tmp/fill; head -c 8M /dev/zero >&$f; done; sleep 20",
  ],
  ["disk cap of 20 MB", "head -c 60M /dev/zero > /tmp/fill"],
])("a command that passes the %s is ended and told so, and others go on", async (cap, command) => {
  const neighbour = sh("sleep 0.5; echo fine", await sandboxes.create("neighbour"));
  const { exitCode, timedOut, output } = await sh(command);
  expect({ exitCode, timedOut, output }).toEqual({
    exitCode: 137,
    timedOut: false,
    output: expect.stringContaining(cap),
  });
  expect(await neighbour).toMatchObject({ exitCode: 0, output: "fine\n" });
  expect(await sh("rm -f /tmp/fill*; echo clean")).toMatchObject({ exitCode: 0, output: "clean\n" });
});

test("memory cannot be taken as files either", async () => {
  const { output } = await sh("touch /dev/file; for i in 1 2 3; do head -c 15M /dev/zero > /dev/shm/$i; done");
  expect(output).toMatch(/Read-only file system[\s\S]*No space left/);
});
