import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { Webhooks } from "@octokit/webhooks";
import { afterEach, beforeEach, vi } from "vitest";
import { startHub } from "@/lib/practice/hub";
import { gitEnv } from "@/lib/practice/hub/git";
import { listen } from "@/lib/practice/loopback";

export const REPO = "acme/widgets";
const SECRET = "webhook secret";
const ROLES = { maintainer: "admin", writer: "write", triager: "triage", stranger: null };

// Each test of a file that imports this gets a new hub, with one repository and a receiver for its webhooks.
export let dir, hub, receiver, received, tokens;

beforeEach(async () => {
  dir = await mkdtemp(path.join(tmpdir(), "hub-"));
  received = [];
  receiver = await listen(0, async (request) => {
    const [body, header] = [await request.text(), (name) => request.headers.get(name)];
    const isSigned = await new Webhooks({ secret: SECRET }).verify(body, header("x-hub-signature-256"));
    if (isSigned)
      received.push({ id: header("x-github-delivery"), event: header("x-github-event"), payload: JSON.parse(body) });
    return new Response(null, { status: isSigned ? 202 : 401 });
  });
  hub = await startHub({ dir, webhook: { url: receiver.url, secret: SECRET } });
  await hub.createRepository({ name: REPO, defaultBranch: "trunk", files: { "a.txt": "one\ntwo\n" } });
  tokens = Object.fromEntries(Object.keys(ROLES).map((login) => [login, hub.addUser(login)]));
  for (const [login, role] of Object.entries(ROLES)) hub.setRole(REPO, login, role);
});

afterEach(async () => {
  vi.useRealTimers();
  await hub.close();
  await receiver.close();
  await rm(dir, { recursive: true });
});

export const asWriter = () => ({ headers: { authorization: `token ${tokens.writer}` } });

/** `who` is a login or a token. A path with no leading slash is inside the repository. */
export async function ask(who, route, body?) {
  const [method, target] = route.split(/ (.*)/);
  const url = new URL(target.startsWith("/") ? `/api/v3${target}` : `/api/v3/repos/${REPO}/${target}`, hub.url);
  const response = await fetch(url, {
    method,
    headers: { authorization: `token ${tokens[who] ?? who}` },
    body: JSON.stringify(body),
  });
  return { status: response.status, headers: response.headers, data: await response.json().catch(() => null) };
}

export async function graphql(who, query) {
  const headers = { authorization: `bearer ${tokens[who]}` };
  return (await fetch(`${hub.url}/api/graphql`, { method: "POST", headers, body: JSON.stringify({ query }) })).json();
}

export const git = (...args) =>
  promisify(execFile)("git", ["-c", "user.name=writer", "-c", "user.email=writer@example.com", ...args], {
    cwd: dir,
    env: gitEnv({}),
  });
export const remote = (who, repo = REPO) =>
  `${hub.url.replace("//", `//x-access-token:${tokens[who] ?? who}@`)}/${repo}.git`;
export const numbers = async (route) => (await ask("writer", route)).data.map(({ number }) => number);

export async function heard() {
  await hub.settled();
  return received.splice(0).map(({ event, payload }) => `${event}.${payload.action}`);
}

export async function openPull(fields = {}, files = { "a.txt": "one\n2\n" }) {
  await hub.commit(REPO, { branch: "topic", files });
  return (await ask("writer", "POST pulls", { title: "Change", head: "topic", base: "trunk", ...fields })).data;
}
