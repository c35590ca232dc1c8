import { generateKeyPairSync } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startHub } from "@/lib/practice/hub";
import { tokenFor } from "./credentials";

test("after 61 minutes an App has a fresh token, for the same one repository", async () => {
  const dir = await mkdtemp(path.join(tmpdir(), "foreman-hub-"));
  const hub = await startHub({ dir });
  onTestFinished(() => hub.close().then(() => rm(dir, { recursive: true })));
  const repos = ["acme/widgets", "acme/gadgets"];
  for (const name of repos) await hub.createRepository({ name, private: true, files: { "a.txt": "a" } });
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  hub.registerApp({ id: 7, slug: "shopfloor", publicKey, repos });
  Object.assign(process.env, {
    FACTORY_REPO: repos.join(),
    FACTORY_SECRET: "a-secret-for-tests",
    GITHUB_SERVER_URL: hub.url,
    GITHUB_TOKEN: "",
    GITHUB_APP_ID: "7",
    GITHUB_APP_PRIVATE_KEY: privateKey.export({ type: "pkcs1", format: "pem" }),
  });
  const statusWith = async (token, repo) =>
    (await fetch(`${hub.apiUrl}/repos/${repo}`, { headers: { authorization: `token ${token}` } })).status;

  const first = await tokenFor("acme/widgets");
  vi.setSystemTime(Date.now() + 61 * 60_000);
  onTestFinished(() => vi.useRealTimers());
  const second = await tokenFor("acme/widgets");
  expect(await statusWith(first, "acme/widgets")).toBe(401);
  expect(await statusWith(second, "acme/widgets")).toBe(200);
  expect(await statusWith(second, "acme/gadgets")).toBe(404);
});
