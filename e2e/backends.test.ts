import "./support/vercel/network.mjs";
import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { eq } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { closeDatabase, db, exclusively, openDatabase, transaction } from "@/db";
import { blobs, deliveries } from "@/db/schema";
import { connectToken } from "@/lib/base/connect/token";
import { blobStorage } from "@/lib/base/storage/blob";
import { databaseStorage } from "@/lib/base/storage/database";
import { pauseDeletions } from "@/lib/base/storage/deletions";
import { folderStorage } from "@/lib/base/storage/folder";
import { inSandbox } from "@/lib/github/courier/in-sandbox";
import { onHost } from "@/lib/github/courier/on-host";
import { startHub } from "@/lib/practice/hub";
import { exec, shell } from "@/lib/sandbox/exec";
import { createLocalSandboxes } from "@/lib/sandbox/local";
import { createVercelSandboxes } from "@/lib/sandbox/vercel";
import { until } from "./support/app";
import { startPostgres } from "./support/postgres";
import { startVercel } from "./support/vercel";

// One contract for each part, which every backend of that part must keep.

let folder, postgres, vercel;
beforeAll(async () => {
  folder = await mkdtemp(path.join(tmpdir(), "foreman-backends-"));
  postgres = await startPostgres();
  vercel = await startVercel({ postgresUrl: postgres.url });
  Object.assign(process.env, vercel.env, { FACTORY_REPO: "a/b", GITHUB_TOKEN: "none", FACTORY_DATA_DIR: folder });
});
afterAll(async () => {
  await vercel?.close();
  await postgres?.close();
  if (folder) await rm(folder, { recursive: true, force: true });
});

const BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

function withDatabase(options = () => ({ url: postgres.url })) {
  beforeAll(() => openDatabase(options()));
  afterAll(closeDatabase);
}

describe.each([
  ["PGlite", () => ({})],
  ["Neon", () => ({ url: vercel.env.DATABASE_URL_UNPOOLED, neon: true })],
  ["Postgres", () => ({ url: postgres.url })],
])("the database on %s", (name, options) => {
  withDatabase(options);
  afterAll(() => db().delete(blobs));

  test("a transaction that throws leaves nothing, even from one that joined it", async () => {
    const failing = transaction(async () => {
      await transaction(() => databaseStorage.put("undone", "x"));
      throw new Error("No.");
    });
    await expect(failing).rejects.toThrow("No.");
    expect(await databaseStorage.list()).not.toContain("undone");
  });

  test("exclusive work does not overlap", async () => {
    await databaseStorage.put("count", "0");
    const add = async () => databaseStorage.put("count", String(Number(await databaseStorage.get("count")) + 1));
    await Promise.all(Array.from({ length: 12 }, () => exclusively("count", add)));
    expect(String(await databaseStorage.get("count"))).toBe("12");
  });

  test("bytes, JSON, numbers and times come back as what they are", async () => {
    const payload = { z: "修正\0", a: [1, null] };
    await db().insert(deliveries).values({ id: name, source: "github", event: "ping", payload });
    const [row] = await db().select().from(deliveries).where(eq(deliveries.id, name));
    expect(JSON.stringify(row.payload)).toBe(JSON.stringify(payload));
    expect(row).toMatchObject({ position: expect.any(Number), receivedAt: expect.any(Date) });
    await databaseStorage.put("bytes", BYTES);
    expect(await databaseStorage.get("bytes")).toEqual(BYTES);
  });
});

describe.each([
  ["a folder", () => folderStorage(path.join(folder, "storage"))],
  ["the database", () => databaseStorage],
  ["Vercel Blob", () => blobStorage],
])("storage in %s", (_, open) => {
  withDatabase();

  test("a key reads as it was last written", async () => {
    for (const content of [BYTES, Buffer.from("修正"), Buffer.alloc(0)]) {
      await open().put("notes/one", content);
      expect(await open().get("notes/one")).toEqual(content);
    }
    await open().delete("notes/one");
    await expect(open().get("notes/one")).rejects.toThrow("notes/one is no longer stored.");
  });

  test("deleting a key takes all that is under it, and no key that only begins like it", async () => {
    for (const key of ["run/a", "run/b", "run/c/d", "run2/a", "run_a"]) await open().put(key, key);
    await open().delete("run");
    await open().delete("never");
    expect((await open().list()).sort()).toEqual(["run2/a", "run_a"]);
  });
});

describe.each([
  ["this machine", () => createLocalSandboxes({ root: path.join(folder, "sandboxes") })],
  ["Vercel", () => createVercelSandboxes({ lifeMs: 45 * 60_000 })],
])("sandboxes on %s", (_, open) => {
  let sandboxes, box;
  const sh = (script, options = {}, sandbox = box) => shell(sandbox, script, { timeoutMs: 20_000, ...options });
  withDatabase();
  beforeAll(async () => {
    sandboxes = open();
    await sandboxes.verify();
    box = await sandboxes.create("first");
  });
  afterAll(async () => Promise.all((await sandboxes.list()).map(sandboxes.delete)));

  test("a command gets its arguments and variables as they are, no input, and none of the server's secrets", async () => {
    const args = ["-c", 'pwd; echo "$1 $WORD" >&2; cat; echo "$FACTORY_SECRET$VERCEL_OIDC_TOKEN"; exit 3', "-", "$(a)"];
    const result = await exec(box, { cmd: "bash", args, env: { WORD: "修 *" }, timeoutMs: 20_000 });
    expect(result).toMatchObject({ exitCode: 3, timedOut: false, output: `${box.cwd}\n$(a) 修 *\n\n` });
  });

  test("files cross as bytes, keep their mode, and are bounded", async () => {
    await box.writeFile("a b/tool", "old");
    await sh('chmod +x "a b/tool"');
    await box.writeFile("a b/tool", BYTES);
    expect(await box.readFile(`${box.cwd}/a b/tool`, { maxBytes: 256 })).toEqual(BYTES);
    expect((await sh('test -x "a b/tool"')).exitCode).toBe(0);
    expect(await box.readFile("missing", { maxBytes: 1 })).toBeNull();
    await expect(box.readFile("a b/tool", { maxBytes: 255 })).rejects.toThrow("larger than 255 bytes");
    await expect(box.readFile("a b", { maxBytes: 1 })).rejects.toThrow("cannot be read");
    await expect(box.writeFile("a b", "x")).rejects.toThrow("cannot be written");
  });

  test("a command that never exits is ended with all that it started, and its output so far comes back", async () => {
    const ticking = "(setsid sh -c 'while :; do echo >> ticks; sleep 0.02; done' &)";
    const result = await sh(`echo started; ${ticking}; sleep 600`, { timeoutMs: 1000 });
    expect(result).toMatchObject({ timedOut: true, output: "started\n" });
    expect((await sh("a=$(wc -l < ticks); sleep 0.2; test $a = $(wc -l < ticks)")).exitCode).toBe(0);
  });

  test("a background process ends with its command", async () => {
    await sh("nohup sh -c 'sleep 0.4; touch late' >/dev/null 2>&1 &");
    expect((await sh("sleep 0.6; test -e late")).exitCode).toBe(1);
  });

  test("an abort ends the command and throws its reason", async () => {
    await expect(sh("sleep 600", { signal: AbortSignal.timeout(200) })).rejects.toThrow(/timeout/);
  });

  test("endless output keeps both ends", async () => {
    const { output } = await sh("echo first; head -c 50000000 /dev/zero | tr '\\0' x; echo last");
    expect(output.length).toBeLessThan(2.3 * 1024 * 1024);
    expect(output).toMatch(/^first\nx+\n\[[\d,]+ bytes left out\]\nx+last\n$/);
  });

  test("a command can be found again and killed", async () => {
    const { id } = await box.start({ cmd: "bash", args: ["-c", "touch begun; sleep 600"], timeoutMs: 60_000 });
    await until(() => box.readFile("begun", { maxBytes: 1 }));
    const found = await (await sandboxes.get("first")).command(id);
    await found.kill();
    expect(await found.wait()).toMatchObject({ exitCode: 137, timedOut: false });
    expect(await box.command("unknown")).toBeNull();
  });

  test("a submodule whose server wants a password fails at once, and prompts nobody", async () => {
    await box.writeFile(
      "locked.cjs",
      `const { execFile } = require("child_process");
       const server = require("http").createServer((_, reply) => reply.writeHead(401, { "www-authenticate": "Basic" }).end());
       server.listen(0, "127.0.0.1", () => execFile("git", ["submodule", "add", "http://127.0.0.1:" + server.address().port + "/lib"],
         (_, out, said) => { console.log(said); process.exit(); }));`,
    );
    const { output } = await sh("git init -q; no_proxy=127.0.0.1 node locked.cjs");
    expect(output).toContain("terminal prompts disabled");
  });

  test("a host that is not allowed is out of reach", async () => {
    let hits = 0;
    const server = createServer((_, response) => response.end(String(++hits))).listen(0, "127.0.0.1");
    onTestFinished(() => server.close());
    await once(server, "listening");
    const env = { URL: `http://127.0.0.1:${server.address().port}/` };
    expect((await sh('no_proxy= NO_PROXY= git ls-remote "$URL"', { env })).output).toMatch(/403/);
    expect(hits).toBe(0);
  });

  test("copies of a snapshot share no writable file, and the least used snapshots go first", async () => {
    for (const [key, word] of [
      ["kept", "original"],
      ["kept", "too late"],
      ["idle", "idle"],
    ]) {
      const source = await sandboxes.create("source");
      await sh(`echo ${word} > file; echo cached > ~/cache`, {}, source);
      await source.snapshot(key);
    }
    await sh("echo changed >> file", {}, await sandboxes.create("one", { snapshot: "kept" }));
    const two = await sandboxes.create("two", { snapshot: "kept" });
    expect((await sh("cat file ~/cache", {}, two)).output).toBe("original\ncached\n");
    expect((await sandboxes.list()).sort()).toEqual(["first", "one", "two"]);
    await sandboxes.pruneSnapshots(1);
    expect([await sandboxes.hasSnapshot("kept"), await sandboxes.hasSnapshot("idle")]).toEqual([true, false]);
  });
});

describe("a backup with Blob", () => {
  withDatabase();

  test("holds back deletions while it reads, so that it is of one moment", async () => {
    await blobStorage.put("checkpoints/run", "kept");
    const order = [];
    const outside = AsyncLocalStorage.snapshot();
    let deleting;
    await transaction(async () => {
      await pauseDeletions();
      deleting = outside(() => blobStorage.delete("checkpoints").then(() => order.push("deleted")));
      await sleep(300);
      order.push(String(await blobStorage.get("checkpoints/run")));
    });
    await deleting;
    expect(order).toEqual(["kept", "deleted"]);
  });
});

describe("Vercel's allowances and bad minutes", () => {
  withDatabase();

  test("a save point costs no write to Blob unless it is large, and reads as it was last written", async () => {
    vercel.blob.counted.length = 0;
    for (const [content, writes] of [
      ["small", 0],
      ["x".repeat(3_000_000), 1],
      ["small again", 1],
    ]) {
      await blobStorage.put("checkpoints/run_1/notes", content);
      expect(String(await blobStorage.get("checkpoints/run_1/notes")).length).toBe(content.length);
      expect(vercel.blob.counted).toHaveLength(writes);
    }
    await blobStorage.delete("checkpoints/run_1");
    expect(await blobStorage.list()).not.toContain("checkpoints/run_1/notes");
  });

  test("Connect is asked once for a token, again when it was refused, and its errors are waited out", async () => {
    vercel.connect.minters.set("errors/app", () => `token-${vercel.connect.issued.size}`);
    vercel.faults.push(503);
    expect(await Promise.all([connectToken("errors/app"), connectToken("errors/app")])).toEqual(["token-0", "token-0"]);
    expect(await connectToken("errors/app", { refresh: true })).toBe("token-1");
    vercel.faults.push(503, 429, 503);
    await expect(connectToken("errors/app", { refresh: true })).rejects.toMatchObject({
      name: "Outage",
      service: "connect",
    });
    await expect(connectToken("errors/absent")).rejects.toThrow("Install the connector's app");
  });

  test("a sandbox service that fails for longer than its SDK retries is an outage", async () => {
    const sandboxes = createVercelSandboxes({ lifeMs: 60_000 });
    vercel.faults.push(502, 502, 502);
    await expect(sandboxes.list()).rejects.toMatchObject({ name: "Outage", service: "sandbox", trouble: "down" });
    expect(await sandboxes.list()).toEqual([]);
  });

  // @vercel/sandbox's with-retry.js repeats any request, and base-client.js none whose body breaks off.
  test("a reply that breaks off makes one sandbox, and in a file or a blob is an outage", async () => {
    const sandboxes = createVercelSandboxes({ lifeMs: 60_000 });
    vercel.faults.push("served", "cut");
    const sandbox = await sandboxes.create("once");
    onTestFinished(() => sandboxes.delete("once"));
    await sandbox.writeFile("a.txt", "text");
    vercel.faults.push("cut");
    await expect(sandbox.readFile("a.txt", { maxBytes: 100 })).rejects.toMatchObject({ name: "Outage" });

    await blobStorage.put("diffs/cut", "text");
    onTestFinished(() => blobStorage.delete("diffs/cut"));
    for (const fault of [503, "cut"]) {
      vercel.faults.push(fault);
      await expect(blobStorage.get("diffs/cut")).rejects.toMatchObject({ name: "Outage", service: "storage" });
    }
  });
});

describe("what only Vercel's sandboxes do", () => {
  withDatabase();

  test("pruned and duplicate snapshots are deleted at Vercel, and one that is gone there is forgotten", async () => {
    expect(vercel.sandbox.snapshots.size).toBe(1);
    vercel.sandbox.snapshots.clear();
    expect(await createVercelSandboxes({ lifeMs: 60_000 }).hasSnapshot("kept")).toBe(false);
  });

  test("a sandbox that is about to stop is not handed to another step", async () => {
    const sandboxes = createVercelSandboxes({ lifeMs: 60_000 });
    await sandboxes.create("old");
    expect(await sandboxes.get("old")).toBeNull();
  });
});

describe.each([
  ["on the host", onHost],
  ["in a sandbox", inSandbox],
])("the courier %s", (_, courier) => {
  const repo = "acme/private";
  let hub, token;
  const git = (args, more = {}) => courier(repo, { args, config: {}, env: {}, ...more });
  const remote = (command, refs, service, secret = token) => {
    const url = `${hub.url}/${repo}.git`;
    const pass = service && { url, service, authorization: `Basic ${btoa(`x-access-token:${secret}`)}` };
    return git([command, url, ...refs], { pass });
  };
  withDatabase();
  beforeAll(async () => {
    hub = await startHub({ dir: await mkdtemp(path.join(folder, "hub-")) });
    token = hub.addUser("maintainer");
    await hub.createRepository({ name: repo, files: { "a.txt": "a\n" }, private: true });
    hub.setRole(repo, "maintainer", "write");
  });
  afterAll(() => hub.close());

  test("takes input and files, and gives bytes and exit codes", async () => {
    const id = String((await git(["hash-object", "-w"], { file: BYTES })).stdout).trim();
    expect((await git(["cat-file", "--batch=%(objectsize)"], { input: `${id}\n` })).stdout).toEqual(
      Buffer.concat([Buffer.from("256\n"), BYTES, Buffer.from("\n")]),
    );
    const { exitCode, stderr } = await git(["cat-file", "blob", "missing"]);
    expect([exitCode, String(stderr)]).toEqual([128, expect.stringContaining("missing")]);
  });

  test("fetches and pushes with a pass, which does not outlast its call", async () => {
    expect((await remote("fetch", ["HEAD:refs/fetched/base"], "git-upload-pack")).exitCode).toBe(0);
    expect((await remote("push", ["refs/fetched/base:refs/heads/new"], "git-receive-pack")).exitCode).toBe(0);
    expect(String((await remote("ls-remote", [], "git-upload-pack")).stdout)).toContain("refs/heads/new");
    expect((await remote("ls-remote", [])).exitCode).toBe(128);
    expect(String((await remote("ls-remote", [], "git-upload-pack", "wrong")).stderr)).toContain("read Username");
  });

  if (courier !== inSandbox) return;
  test("keeps its mirror when its session ends, and a pass to fetch cannot push", async () => {
    for (const { session } of vercel.sandbox.boxes.values()) await session.stop();
    expect((await git(["rev-parse", "refs/fetched/base"])).exitCode).toBe(0);
    const { stderr } = await remote("push", ["refs/fetched/base:refs/heads/other"], "git-upload-pack");
    expect(String(stderr)).toContain("403");
  });
});
