import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { SAMPLE_ISSUES, startPractice } from ".";
import { gitEnv } from "./hub/git";
import { listen } from "./loopback";

let dir, app, practice;

beforeEach(async () => {
  dir = mkdtempSync(path.join(tmpdir(), "practice-"));
  app = await listen(0, () => new Response(null, { status: 202 }));
  vi.stubEnv("FACTORY_SECRET", "a secret for the tests");
  vi.stubEnv("FACTORY_LABEL", "Take this");
});

afterEach(async () => {
  await practice?.close();
  await app.close();
  vi.unstubAllEnvs();
  rmSync(dir, { recursive: true });
});

async function restart(options = {}) {
  await practice?.close();
  practice = await startPractice({
    dataDir: path.join(dir, "data"),
    webhookUrl: app.url,
    needsModel: false,
    ...options,
  });
  for (const [name, value] of Object.entries(practice.env)) vi.stubEnv(name, value);
  await practice.seed();
  return practice.env;
}

async function read(target) {
  const { GITHUB_API_URL, FACTORY_REPO, GITHUB_TOKEN } = practice.env;
  const headers = { authorization: `token ${GITHUB_TOKEN}`, connection: "close" };
  return (await fetch(`${GITHUB_API_URL}/repos/${FACTORY_REPO}${target}`, { headers })).json();
}

function project(name) {
  const folder = path.join(dir, name);
  mkdirSync(folder);
  const identity = ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: folder, env: gitEnv({}), stdio: "pipe" });
  git("init", "--initial-branch=trunk");
  const commit = (message) => {
    writeFileSync(path.join(folder, "notes.txt"), message);
    git("add", ".");
    git("commit", "--message", message);
  };
  return { folder, git, commit };
}

test("files one labelled issue on the first start, and keeps its links across restarts", async () => {
  const first = await restart();
  const issues = await read("/issues");
  expect(issues).toMatchObject([
    { title: SAMPLE_ISSUES.bug.title, labels: [{ name: "Take this" }], user: { login: "maintainer" } },
  ]);
  expect(first.FACTORY_MODEL).toBeUndefined();

  const second = await restart({ needsModel: true });
  expect(await read("/issues")).toEqual(issues);
  expect(second).toMatchObject({ GITHUB_TOKEN: first.GITHUB_TOKEN, FACTORY_MODEL: "compatible/foreman-demo" });
});

test("takes another port while its own is in use, and then returns to it", async () => {
  const usual = (await restart()).GITHUB_SERVER_URL;
  await practice.close();
  const squatter = await listen(Number(new URL(usual).port), () => new Response());
  expect((await restart()).GITHUB_SERVER_URL).not.toBe(usual);
  await squatter.close();
  expect((await restart()).GITHUB_SERVER_URL).toBe(usual);
});

test("serves a folder's commits, afresh at each start, and never writes to it", async () => {
  const { folder, git, commit } = project("My Project");
  const subjects = async () => (await read("/commits")).map((listed) => listed.commit.message);
  commit("First");
  expect((await restart({ folder })).FACTORY_REPO).toBe("local/my-project");
  expect(await read("")).toMatchObject({ default_branch: "trunk", private: true });
  expect(await read("/issues")).toEqual([]);

  git("switch", "--create", "next");
  commit("Second");
  const snapshot = () =>
    readdirSync(folder, { recursive: true }).map((file) => [file, statSync(path.join(folder, file)).mtimeMs]);
  const before = snapshot();
  await restart({ folder });
  expect(await subjects()).toEqual(["Second", "First"]);
  expect(snapshot()).toEqual(before);

  git("switch", "--detach", "trunk");
  await restart({ folder });
  expect(await subjects()).toEqual(["First"]);
});

test("serves a linked work tree, and refuses a shallow clone", async () => {
  const { folder, git, commit } = project("deep");
  for (const message of ["First", "Second"]) commit(message);
  git("clone", "--depth=1", `file://${folder}`, "../shallow");
  git("worktree", "add", "../linked");
  await restart({ folder: path.join(dir, "linked") });
  expect(await read("")).toMatchObject({ default_branch: "linked" });
  await expect(restart({ folder: path.join(dir, "shallow") })).rejects.toThrow("git fetch --unshallow");
});

test("says what is wrong with a folder, or with its own state", async () => {
  await expect(restart({ folder: dir })).rejects.toThrow("is not the top folder of a git repository");
  await expect(restart({ folder: project("empty").folder })).rejects.toThrow("has no commits");
  writeFileSync(path.join(dir, "data/practice/state.json"), "{");
  await expect(restart()).rejects.toThrow("state.json cannot be read");
});
