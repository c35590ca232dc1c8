import { execFileSync } from "node:child_process";
import { createHmac, randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { startHub } from "@/lib/practice/hub";
import { startScriptedModel, textOf } from "@/lib/practice/model";
import { API_SERVER, BUILT_APP, freePort, spawnApp, until } from "./app";
import { copyBlankDatabase } from "./blank-database";
import { scriptedConversations } from "./conversations";
import { DEFAULT_SCRIPT, play, WIDGETS } from "./stations";

export const REPO = "acme/widgets";
const ROLES = { maintainer: "admin", colleague: "write", triager: "triage", stranger: null };
const RESTING = ["parked", "waiting", "delivered", "finished", "stopped", "failed"];
const WEBHOOK_SECRET = "webhook-secret-for-tests";
/** What `npm test` runs, without the time that npm and a process for each file take to start. */
const NODE_TEST = "node --test --experimental-test-isolation=none";
/** Passes once the bug is fixed, and starts no test runner. */
const GREP = "grep -q ', 0)' sum.js";
/** The settings that make one repository as `proves: false` makes them all. */
export const UNPROVED = { checks: [{ name: "check", command: GREP }] };
export const API_TOKEN = "api-token-for-tests";

/**
 * Foreman's server, with the practice hub for GitHub and a scripted model. Foreman has the maintainer's own token,
 * as it does on a laptop. `env` may be a function of the hub and the model, and `intercepts` may be changed at any time.
 * Only a `built` one has pages. Proof is most of the time that a run takes, so where a file is about something else,
 * `proves: false` gives it a check that starts no test runner. Its drafts are then `checked`.
 */
export async function startFactory({
  repos = { [REPO]: {} },
  env = {},
  settings = {},
  webhooks = true,
  built = false,
  proves = true,
  launch = (variables) => spawnApp(variables, built ? BUILT_APP : API_SERVER).ready(),
} = {}) {
  const folder = await mkdtemp(path.join(tmpdir(), "foreman-e2e-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const webhook = { url: `${url}/api/webhooks/github`, secret: WEBHOOK_SECRET };
  const intercepts = new Set();
  const hub = await startHub({
    dir: path.join(folder, "hub"),
    webhook: webhooks ? webhook : undefined,
    intercept: (request, last) => [...intercepts].reduce((next, intercept) => () => intercept(request, next), last)(),
  });
  const tokens = Object.fromEntries(Object.keys(ROLES).map((login) => [login, hub.addUser(login)]));
  tokens["robot[bot]"] = hub.addUser("robot[bot]", "Bot");
  for (const [name, options] of Object.entries(repos)) {
    await hub.createRepository({
      name,
      files: WIDGETS,
      labels: ["factory", "bug", "enhancement", "automerge"],
      ...options,
    });
    for (const [login, role] of Object.entries({ ...ROLES, "robot[bot]": "write" })) hub.setRole(name, login, role);
  }

  // A request belongs to the latest script whose key, such as an issue's title, is in its first message.
  const scripts = [];
  const conversations = scriptedConversations();
  const model = await startScriptedModel({
    script(request) {
      if (request.agent === "orchestrator") return conversations.reply(request);
      const own = scripts.findLast(({ key }) => request.brief.includes(key));
      own?.requests.push(request);
      return play({ ...DEFAULT_SCRIPT, ...own?.script }[request.agent], request);
    },
  });

  const variables = {
    PORT: String(port),
    FACTORY_DATA_DIR: path.join(folder, "data"),
    FACTORY_REPO: Object.keys(repos).join(","),
    FACTORY_API_TOKEN: API_TOKEN,
    FACTORY_MODEL: "compatible/scripted",
    FACTORY_MODEL_BASE_URL: model.baseUrl,
    FACTORY_CHECK_COMMAND: proves ? NODE_TEST : GREP,
    FACTORY_SWEEP_SECONDS: webhooks ? "3600" : "1",
    GITHUB_SERVER_URL: hub.url,
    GITHUB_TOKEN: tokens.maintainer,
    GITHUB_WEBHOOK_SECRET: WEBHOOK_SECRET,
    ...(typeof env === "function" ? await env(hub, model) : env),
  };
  if (!variables.DATABASE_URL) await copyBlankDatabase(path.join(variables.FACTORY_DATA_DIR, "database"));
  const [firstRepo] = Object.keys(repos);

  const factory = {
    ...{ url, hub, model, tokens, webhook, intercepts, folder, variables },
    app: undefined,
    words: conversations.words,

    async start(more = {}) {
      factory.app = await launch({ ...variables, ...more });
    },

    async close() {
      await factory.app?.end();
      await Promise.all([hub.close(), model.close()]);
      await rm(folder, { recursive: true, force: true });
    },

    /** Foreman's API, as the API token. Throws the error's message unless it answers 2xx. */
    async api(route, body, method = body ? "POST" : "GET") {
      return json(
        await fetch(`${url}/api/v1${route}`, {
          method,
          headers: { authorization: `Bearer ${API_TOKEN}` },
          body: body && JSON.stringify(body),
        }),
      );
    },

    /** GitHub's API for one repository, as a person. `route` is such as "POST /issues". */
    async github(route, body, { as = "maintainer", repo = firstRepo } = {}) {
      const [method, rest] = route.split(" ");
      const headers = { authorization: `token ${tokens[as]}`, "content-type": "application/json" };
      return json(
        await fetch(`${hub.apiUrl}/repos/${repo}${rest}`, {
          method,
          headers,
          body: body ? JSON.stringify(body) : undefined,
        }),
      );
    },

    git: (args, repo = firstRepo, input = "") =>
      execFileSync("git", ["--git-dir", hub.gitDir(repo), ...args], { encoding: "utf8", input }).trim(),

    /** Changes one of the versioned documents, `settings` or `policy`, in place. */
    async update(name, change) {
      const document = await factory.api(`/${name}`);
      change(document[name]);
      await factory.api(`/${name}`, { version: document.version, [name]: document[name] }, "PUT");
    },

    postWebhook(event, payload, { id = randomUUID(), secret = WEBHOOK_SECRET, url = webhook.url } = {}) {
      const body = typeof payload === "string" ? payload : JSON.stringify(payload);
      const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
      const headers = { "x-github-event": event, "x-github-delivery": id, "x-hub-signature-256": signature };
      return fetch(url, { method: "POST", headers, body });
    },

    /** Waits until a delivery is decided. */
    decided: (id) =>
      until(async () => {
        const delivery = await factory.api(`/deliveries/${id}`).catch(() => null);
        return delivery?.outcome !== "pending" && delivery;
      }),

    /** What became of the latest webhook of this kind, such as "issues.labeled", whose payload `matches`. */
    async outcomeOf(name, matches = () => true) {
      const sent = await until(() =>
        hub.deliveries.findLast(({ event, payload }) => `${event}.${payload.action}` === name && matches(payload)),
      );
      return factory.decided(sent.id);
    },

    /** Gives the model a script for requests that hold `key`. Returns those requests, as they come. */
    script(key, script) {
      scripts.push({ key, script, requests: [] });
      return scripts.at(-1).requests;
    },

    /** Waits until a run is in `status`, and fails at once if it comes to rest in another. */
    async run(id, status) {
      const run = await until(async () => {
        const current = await factory.api(`/runs/${id}`);
        return hasArrived(current, status) && current;
      });
      if (run.status !== status)
        throw new Error(`The run is ${run.status}, not ${status}: ${run.reason}\n${factory.app.output}`);
      return run;
    },

    async file({
      title = `Empty list ${randomUUID().slice(0, 8)}`,
      body = "`sum([])` throws.",
      repo = firstRepo,
      by = "stranger",
      script,
    } = {}) {
      const requests = factory.script(title, script);
      const { number } = await factory.github("POST /issues", { title, body }, { repo, as: by });
      return threadOn(factory, { repo, number, title, requests });
    },

    /** A person commits `files` to a new branch, and opens a pull request from it. */
    async openPull(
      branch,
      files,
      { title = `The change on ${branch}.`, repo = firstRepo, as = "colleague", script } = {},
    ) {
      const requests = factory.script(title, script);
      await hub.commit(repo, { branch, from: "main", message: "Change", files });
      const { number } = await factory.github("POST /pulls", { title, head: branch, base: "main" }, { repo, as });
      return threadOn(factory, { repo, number, title, requests });
    },

    /** Files an issue, which a maintainer then labels. */
    async label(options) {
      const issue = await factory.file(options);
      await issue.label();
      return issue;
    },
  };

  await factory.start();
  await factory.update("settings", (stored) => {
    const own = (name) => ({ unreviewedDrafts: 1000, ...settings.repos?.[name] });
    Object.assign(stored, settings, { repos: Object.fromEntries(Object.keys(repos).map((name) => [name, own(name)])) });
  });
  return factory;
}

const hasArrived = (run, status) => run.status === status || RESTING.includes(run.status);

async function json(response) {
  const body = await response.json().catch(() => null);
  if (!response.ok) throw new Error(`${response.status} ${body?.error?.message ?? JSON.stringify(body)}`);
  return body;
}

/** An issue or a pull request, as the people on it and the operator see it. */
export function threadOn(factory, { repo, number, title, requests = [] }) {
  const github = (route, body, as) => factory.github(route, body, { repo, as });
  const thread = {
    ...{ repo, number, title },
    label: (as = "maintainer") => github(`POST /issues/${number}/labels`, { labels: ["factory"] }, as),
    async relabel() {
      await github(`DELETE /issues/${number}/labels/factory`);
      await thread.label();
    },
    say: (body, as = "maintainer") => github(`POST /issues/${number}/comments`, { body }, as),
    read: () => github(`GET /issues/${number}`),
    branches: () => factory.git(["branch", "--list", `factory/${number}-*`], repo),
    comments: async () => (await github(`GET /issues/${number}/comments?per_page=100`)).map(({ body }) => body),
    outcomeOf: (name) =>
      factory.outcomeOf(
        name,
        ({ issue, pull_request, repository }) =>
          (issue ?? pull_request).number === number && repository.full_name === repo,
      ),

    /** Oldest first. */
    runs: async (kind = "line") =>
      (await factory.api(`/runs?repo=${repo}&q=%23${number}&kind=${kind}&limit=100`)).items
        .filter((run) => !["line", "session"].includes(kind) || run.issue === number)
        .reverse(),
    async reaches(status, { kind = "line", nth = 0 } = {}) {
      // The list costs the server one query, and a run's details cost it seven.
      const run = await until(async () => {
        const listed = (await thread.runs(kind))[nth];
        return listed && hasArrived(listed, status) && listed;
      });
      return factory.run(run.id, status);
    },

    /** Waits for the draft, and returns it as a thread of its own. */
    async draft() {
      const run = await thread.reaches("delivered");
      const pull = threadOn(factory, { repo, number: run.pullRequest.number, title, requests });
      return { ...pull, run, read: () => github(`GET /pulls/${pull.number}`) };
    },

    requests: (agent) => requests.filter((request) => request.agent === agent),
    /** Everything that an agent was sent in its latest request. */
    sentTo: (agent) => thread.requests(agent).at(-1)?.messages.map(textOf).join("\n") ?? "",
  };
  return thread;
}
