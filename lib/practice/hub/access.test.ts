import { generateKeyPairSync } from "node:crypto";
import { get } from "node:http";
import path from "node:path";
import { createAppAuth } from "@octokit/auth-app";
import { expect, onTestFinished, test, vi } from "vitest";
import { ask, dir, git, hub, REPO, remote, tokens } from "@/e2e/support/hub";
import { startHub } from ".";

test("takes a good token, and the right role", async () => {
  await hub.fileIssue(REPO, { title: "Crash" });
  expect((await fetch(`${hub.apiUrl}/repos/${REPO}`)).status).toBe(401);
  expect((await ask("wrong", "GET issues")).status).toBe(401);
  expect((await ask("stranger", "POST issues/1/labels", { labels: ["bug"] })).status).toBe(403);
  expect((await ask("triager", "POST issues/1/labels", { labels: ["bug"] })).status).toBe(200);
  expect((await ask("triager", "PATCH issues/1", { body: "Mine now" })).status).toBe(403);
  expect((await ask("stranger", "POST issues", { title: "Mine", labels: ["bug"] })).data.labels).toEqual([]);
  hub.revokeToken(tokens.writer);
  expect((await ask("writer", "GET issues")).status).toBe(401);
});

test("folds triage into read, and hides a private repository", async () => {
  const level = async (login) => (await ask("writer", `GET collaborators/${login}/permission`)).data;
  expect(await level("Triager")).toMatchObject({ permission: "read", role_name: "triage" });
  expect(await level("stranger")).toMatchObject({ permission: "read", role_name: "read" });
  expect(await level("nobody")).toMatchObject({ status: "404" });
  await hub.createRepository({ name: "acme/secret", private: true, files: { "a.txt": "one" } });
  expect((await ask("writer", "GET /repos/acme/secret")).status).toBe(404);
  expect((await ask("writer", "GET /search/code?q=one")).data.items.map((item) => item.repository.name)).toEqual([
    "widgets",
  ]);
  await expect(git("ls-remote", remote("writer", "acme/secret"))).rejects.toThrow("not found");
});

test("an App's token needs its key, is narrowed, and lasts an hour", async () => {
  const [own, other] = [0, 1].map(() => generateKeyPairSync("rsa", { modulusLength: 2048 }));
  const jwt = async ({ privateKey }) =>
    (
      await createAppAuth({ appId: 7, privateKey: privateKey.export({ type: "pkcs8", format: "pem" }) })({
        type: "app",
      })
    ).token;
  await hub.createRepository({ name: "acme/secret", private: true });
  hub.registerApp({ id: 7, slug: "foreman", publicKey: own.publicKey, repos: [REPO, "acme/secret"] });
  expect((await ask(await jwt(other), "GET /app")).status).toBe(401);
  const { id } = (await ask(await jwt(own), "GET installation")).data;
  const mint = async (...repositories) =>
    ask(await jwt(own), `POST /app/installations/${id}/access_tokens`, { repositories });
  expect((await mint("elsewhere")).status).toBe(422);
  const { token } = (await mint("widgets")).data;
  expect((await ask(token, "POST issues", { title: "Hi" })).data.user).toMatchObject({
    login: "foreman[bot]",
    type: "Bot",
  });
  expect((await ask(token, "GET /repos/acme/secret")).status).toBe(404);
  hub.expireAppTokens();
  expect((await ask(token, "GET issues")).status).toBe(401);
  const fresh = (await mint("widgets")).data.token;
  expect((await ask(fresh, "GET issues")).status).toBe(200);
  vi.setSystemTime(Date.now() + 61 * 60_000);
  expect((await ask(fresh, "GET issues")).status).toBe(401);
});

test("answers to no host name but loopback's", async () => {
  const response = await new Promise((resolve) =>
    get(`${hub.url}/${REPO}`, { headers: { host: "example.test" } }, resolve),
  );
  expect(response.resume().statusCode).toBe(421);
});

test("intercept sees git's requests too, and can answer in the hub's place", async () => {
  let isDown = false;
  const intercept = async (request, next) =>
    isDown && request.url.includes(".git/") ? new Response(null, { status: 503 }) : next();
  const second = await startHub({ dir: path.join(dir, "second"), intercept });
  onTestFinished(second.close);
  await second.createRepository({ name: REPO, files: { "a.txt": "one" } });
  const url = `${second.url}/${REPO}.git`;
  expect((await git("ls-remote", url)).stdout).toContain("refs/heads/main");
  isDown = true;
  await expect(git("ls-remote", url)).rejects.toThrow("503");
});
