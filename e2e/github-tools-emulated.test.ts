import { createEmulator } from "emulate";
import { beforeAll } from "vitest";
import { freePort } from "./support/app";
import { testToolsOnAnyGithub } from "./support/github-tools";
import { openInProcess } from "./support/in-process";

// The practice hub is ours, and could share a mistake with the tools. This GitHub was written by others.
beforeAll(async () => {
  const github = {
    users: [{ login: "maintainer" }, { login: "colleague" }],
    orgs: [{ login: "acme", members: ["maintainer", "colleague"].map((login) => ({ login, role: "admin" })) }],
    repos: [{ owner: "acme", name: "widgets", auto_init: true }],
  };
  const seed = { github, tokens: { token: { login: "maintainer", scopes: ["repo", "user"] } } };
  const emulator = await createEmulator({ service: "github", port: await freePort(), seed });
  const send = async (method, route, body) => {
    const init = { method, headers: { authorization: "token token" }, body: JSON.stringify(body) };
    return (await fetch(`${emulator.url}/repos/acme/widgets${route}`, init)).json();
  };
  const { commit } = await send("GET", "/branches/main");
  await send("POST", "/git/refs", { ref: "refs/heads/notes", sha: commit.sha });
  await send("PUT", "/contents/notes.md", { branch: "notes", message: "Add notes", content: btoa("one\ntwo\n") });
  const close = await openInProcess({ GITHUB_API_URL: emulator.url, GITHUB_TOKEN: "token" });
  return () => Promise.all([close(), emulator.close()]);
});

testToolsOnAnyGithub();
