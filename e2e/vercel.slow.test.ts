import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import deployment from "@/vercel.json";
import { foreman, spawnApp, until } from "./support/app";
import { API_TOKEN, REPO, startFactory } from "./support/factory";
import { hasSchema, startLinear } from "./support/linear";
import { startTracker } from "./support/mcp";
import { startPostgres } from "./support/postgres";
import { bash, call, changed, classified, FIX, NEW_TEST, PUSH, turn } from "./support/stations";
import { startVercel } from "./support/vercel";
import { CONNECTOR } from "./support/vercel/connect";

const NODE_OPTIONS = `--import=${import.meta.dirname}/support/vercel/network.mjs`;

/** The build's migration, then the bare Next app with no program on its PATH. The local world stands in for Vercel's. */
async function deploy(variables) {
  const migrate = deployment.buildCommand.split(" && ")[0];
  const PATH = `node_modules/.bin:${process.env.PATH}`;
  await promisify(execFile)("sh", ["-c", migrate], { env: { ...variables, PATH, FACTORY_ENV_FILE: "/dev/null" } });
  const url = `http://127.0.0.1:${variables.PORT}`;
  const engine = { WORKFLOW_LOCAL_BASE_URL: url, WORKFLOW_LOCAL_DATA_DIR: `${variables.FACTORY_DATA_DIR}-engine` };
  const app = spawnApp(
    { ...variables, ...engine, WORKFLOW_TARGET_WORLD: "local", PATH: "", __NEXT_PROCESSED_ENV: "true" },
    [process.execPath, ...["node_modules/next/dist/bin/next", "start", "--hostname", "127.0.0.1"]],
  );
  await until(async () => (await fetch(`${url}/api/health`).catch(() => null))?.ok, 45_000).catch(async () => {
    await app.end("SIGKILL");
    throw new Error(`The app did not start:\n${app.output}`);
  });
  return app;
}

describe("on Vercel", () => {
  let postgres, vercel, linear, factory;
  beforeAll(async () => {
    postgres = await startPostgres();
    vercel = await startVercel({ postgresUrl: postgres.url });
    linear = await startLinear();
    vercel.connect.minters.set("linear/shopfloor", () => linear.env.LINEAR_API_TOKEN);
    factory = await startFactory({
      webhooks: false,
      repos: { [REPO]: { private: true } },
      launch: deploy,
      env(hub) {
        vercel.connect.installOn(hub, [REPO]);
        return {
          ...vercel.env,
          ...{ ...linear.env, LINEAR_API_TOKEN: "", LINEAR_WEBHOOK_SECRET: "", LINEAR_CONNECTOR: "linear/shopfloor" },
          NODE_OPTIONS,
          GITHUB_CONNECTOR: CONNECTOR,
          GITHUB_TOKEN: "",
          GITHUB_WEBHOOK_SECRET: "",
          FACTORY_SWEEP_SECONDS: "",
          // So that setup, a station's command and a check each outlast a step.
          FACTORY_STEP_SECONDS: "3",
          FACTORY_SETUP_COMMAND: "[ -e ~/set-up ] || sleep 6; touch ~/set-up",
          FACTORY_CHECK_COMMAND: "git diff --quiet HEAD || sleep 6; node --test",
        };
      },
    });
  });
  afterAll(async () => {
    await factory?.app.end("SIGKILL");
    await Promise.all([factory?.close(), vercel?.close(), linear?.close()]);
    await postgres?.close();
  });

  /** As Connect may send it: with the project's token, and none of GitHub's headers. */
  async function forward(payload, token = vercel.env.VERCEL_OIDC_TOKEN) {
    const body = JSON.stringify({ repository: { full_name: REPO }, sender: { login: "maintainer" }, ...payload });
    return fetch(factory.webhook.url, { method: "POST", headers: { authorization: `Bearer ${token}` }, body });
  }
  const outcomeOf = async (payload) => factory.decided((await (await forward(payload)).json()).id);
  const labelled = ({ number }) => ({
    action: "labeled",
    label: { name: "factory" },
    issue: { number, title: "Forged title", body: "Forged body" },
  });
  const file = (options) => factory.file({ by: "colleague", ...options });
  const commands = () => [...vercel.sandbox.sessions.values()].flatMap((session) => [...session.commands.values()]);

  // First, while the clock sleeps and so cannot be what starts the run.
  test("a chat's reply streams in the request that asked for it", async () => {
    const text = String(factory.words("hello", [{ text: "Good morning." }]));
    const reply = await fetch(`${factory.url}/api/v1/chat`, {
      method: "POST",
      headers: { authorization: `Bearer ${API_TOKEN}` },
      body: JSON.stringify({ id: "first", messages: [{ id: "1", role: "user", parts: [{ type: "text", text }] }] }),
    });
    expect(await reply.text()).toContain("morning.");
    // Its run clears up after the reply has ended, and the next test counts what its own run costs.
    await until(() => vercel.blob.counted.splice(0).length > 0);
  });

  test("a forwarded label becomes one draft pull request, and no sandbox ever holds a credential", async () => {
    const slow = bash("echo ran >> ~/runs; sleep 6; cat ~/runs");
    const issue = await file({ script: { implementer: [turn(FIX, NEW_TEST, slow), turn(PUSH), changed()] } });
    await issue.label();
    await forward(labelled(issue));
    const pull = await issue.draft();
    expect(pull.run.proof.verdict).toBe("proven");
    expect(await factory.github("GET /pulls")).toMatchObject([{ draft: true, user: { login: "shopfloor[bot]" } }]);
    expect(issue.sentTo("analyst")).toContain("`sum([])` throws.");
    expect(issue.sentTo("analyst")).not.toContain("Forged");

    // Each long command was started once and waited for by later steps, which did not repeat the calls before it.
    const [edited, , waited] = issue.requests("implementer")[1].results;
    expect([edited, waited]).toEqual([expect.stringMatching(/^Edited/), "ran"]);
    const starts = (text) => commands().filter(({ shown }) => shown.args.join(" ").includes(text)).length;
    // The check runs on the change and the base, and five times on each side of the flip.
    expect([starts("~/runs"), starts('. "$FOREMAN_HOME/run.sh"')]).toEqual([1, 12]);

    const { created, policies, boxes, snapshots } = vercel.sandbox;
    const isCourier = ({ name }) => name.startsWith("foreman-courier-");
    const stations = created.filter((box) => !isCourier(box));
    expect(stations.filter(({ source }) => !source)).toHaveLength(1);
    for (const { networkPolicy } of stations)
      expect(networkPolicy.allow["registry.npmjs.org"]).toMatchObject([
        { match: { method: ["GET", "HEAD"] } },
        { response: { statusCode: 403 } },
      ]);
    expect(policies.every(isCourier)).toBe(true);
    expect([...boxes.values()]).toMatchObject([
      { networkPolicy: { mode: "deny-all" }, session: { policy: { mode: "deny-all" } } },
    ]);
    expect(snapshots.size).toBe(1);

    const shownToSandboxes = JSON.stringify([created, commands().map(({ shown, env, logs }) => [shown, env, logs])]);
    for (const token of [...vercel.connect.issued.keys(), vercel.env.VERCEL_OIDC_TOKEN]) {
      expect(shownToSandboxes).not.toContain(token);
      expect(shownToSandboxes).not.toContain(btoa(`x-access-token:${token}`));
    }
    const injected = policies.flatMap(({ policy }) => policy.allow?.["127.0.0.1"]?.[1] ?? []);
    const askedFor = injected.map(({ transform }) => {
      const token = atob(transform[0].headers.authorization.split(" ")[1]).split(":")[1];
      const [{ repositories, permissions }] = vercel.connect.issued.get(token).authorizationDetails;
      return `${repositories} ${permissions}`;
    });
    expect(askedFor.filter((asked) => asked !== `${REPO} contents:read`)).toEqual([`${REPO} contents:write`]);

    expect([...vercel.blob.blobs.keys()]).toContain(`foreman/candidates/${pull.run.proof.commit}`);
    // What docs/deploy.md says that one run costs.
    const operations = vercel.blob.counted.map((operation) =>
      /^(\w+) foreman\/([\w-]+)/.exec(operation).slice(1).join(" "),
    );
    expect(operations, operations.join()).toHaveLength(5);
    expect(operations).not.toContain("put checkpoints");
    const tokens = [...vercel.connect.issued.values()].map((asked) =>
      String(asked.authorizationDetails[0].permissions),
    );
    expect(
      tokens.filter((asked) => !/checks|actions|statuses/.test(asked)),
      tokens.join(" "),
    ).toHaveLength(4);
    expect(vercel.neon.forbidden).toEqual([]);
    expect(existsSync(factory.variables.FACTORY_DATA_DIR)).toBe(false);
  });

  test("another project's token is refused, and a true one makes nothing in the body believed", async () => {
    const issue = await file();
    for (const token of [await vercel.oidcToken({ project_id: "prj_other" }), "nonsense"])
      expect((await forward(labelled(issue), token)).status).toBe(401);
    expect((await outcomeOf(labelled(issue))).reason).toContain("GitHub does not show");

    await issue.label("robot[bot]");
    expect((await outcomeOf({ ...labelled(issue), again: true })).reason).toContain("robot[bot] is a bot");
    const { id } = await issue.say("Only a remark.", "colleague");
    const comment = { id, body: "@shopfloor fix this" };
    expect(await outcomeOf({ action: "created", issue, comment })).toMatchObject({ outcome: "ignored" });
    expect((await outcomeOf({ action: "closed", issue })).reason).toContain("GitHub does not show");
    expect(await issue.runs()).toEqual([]);
  });

  test("who spoke in Linear, and what they said, are read from Linear", async () => {
    const words = factory.words("what is this?", [{ text: "A library." }]);
    const createdAt = new Date().toISOString();
    const issue = { id: "issue", identifier: "ENG-1", title: "True title" };
    const agentSession = { id: "session", createdAt, appUser: { id: "foreman" }, creator: { id: "guest" }, issue };
    const agentActivity = { id: "prompt", createdAt, user: { id: "member" }, agentSession: { id: "another" } };
    linear.intercept = ({ name, variables }) =>
      name === "forwardedSession"
        ? Response.json({
            data: {
              viewer: { id: "foreman" },
              agentSession: { ...agentSession, comment: { body: String(words) } },
              ...(variables.isPrompt && { agentActivity }),
            },
          })
        : undefined;
    const send = (event, token = vercel.env.VERCEL_OIDC_TOKEN) =>
      fetch(`${factory.url}/api/webhooks/linear`, {
        method: "POST",
        headers: { authorization: `Bearer ${token}` },
        body: JSON.stringify({
          type: "AgentSessionEvent",
          agentSession: { id: "session", creator: { id: "member" }, comment: { body: "Forged" } },
          ...event,
        }),
      });
    const decided = async (event) => factory.decided((await (await send(event)).json()).id);

    expect((await send({ action: "created" }, "nonsense")).status).toBe(401);
    const run = await factory.run((await decided({ action: "created" })).runId, "finished");
    expect(run).toMatchObject({ principal: "linear:guest", trust: "untrusted" });
    expect(words.sent()).not.toContain("Forged");
    expect(linear.activities.at(-1).content.body).toContain("A library.");
    expect((await decided({ action: "prompted", agentActivity: { id: "prompt" } })).reason).toContain("does not show");
    if (hasSchema) expect(linear.violations()).toEqual([]);
  });

  test("a connection gets the app's token from Connect, and never one of Foreman's own", async () => {
    const tracker = await startTracker();
    onTestFinished(() => tracker.close());
    vercel.connect.minters.set("oauth/tracker", ({ subject }) => subject.type === "app" && "the-tracker-token");
    const save = (config) => factory.api("/connections/tracker", { url: tracker.url, ...config }, "PUT");
    expect(await save({ connector: "oauth/tracker", auth: "app" })).toMatchObject({ error: null });
    expect(new Set(tracker.tokens)).toEqual(new Set(["the-tracker-token"]));
    await expect(save({ connector: CONNECTOR })).rejects.toThrow("is Foreman's own");

    await save({ connector: "oauth/tracker", auth: "user" });
    expect((await factory.api("/connections/tracker/authorize", {})).url).toBe("https://consent.example/api:token");
    await factory.api("/connections/tracker", undefined, "DELETE");
  });

  test("the daily cron needs its secret, and starts a clock whose sweep finds a label that no webhook told of", async () => {
    const issue = await file({ script: { classifier: [classified({ actionable: false })] } });
    await issue.label();
    const [{ path, schedule }] = deployment.crons;
    expect(schedule).toMatch(/^\d+ \d+ \* \* \*$/);
    const cron = (secret) => fetch(factory.url + path, { headers: { authorization: `Bearer ${secret}` } });
    expect((await cron("wrong")).status).toBe(401);
    expect((await cron(vercel.env.CRON_SECRET)).status).toBe(200);
    await issue.reaches("finished");
  });

  test("a sandbox that never starts meets a deadline, and the run can be tried again", async () => {
    await factory.update("settings", ({ repos }) => Object.assign(repos[REPO], { checkTimeoutSeconds: 2 }));
    vercel.sandbox.beforeCreate = () => new Promise(() => {});
    const issue = await file({ script: { classifier: [classified({ type: "question" })] } });
    await issue.label();
    await forward(labelled(issue));
    const { id, reason } = await issue.reaches("failed");
    expect(reason).toBe("Starting a sandbox did not finish in 2 s.");
    vercel.sandbox.beforeCreate = async () => {};
    await factory.update("settings", ({ repos }) => Object.assign(repos[REPO], { checkTimeoutSeconds: 60 }));
    await factory.api(`/runs/${id}/resume`, {});
    await issue.reaches("finished");
  });

  test("`foreman doctor --live` tries each backend, and tells a repository that is not found from one that is closed to it", async () => {
    factory.script("This is a connection test", { other: [turn(call("ready")), { text: "OK" }] });
    await factory.api("/connections/linear", { preset: "linear", enabled: false }, "PUT");
    const doctor = async () => {
      const { code, stdout } = await foreman(["doctor", "--live", "--json"], {
        FACTORY_URL: factory.url,
        FACTORY_API_TOKEN: API_TOKEN,
      });
      return { code, ...Object.fromEntries(JSON.parse(stdout).items.map((item) => [item.id, item])) };
    };
    const well = await doctor();
    for (const id of ["database", "engine", "sandbox", "storage", "firewall", "clock", `courier:${REPO}`])
      expect(well[id]).toMatchObject({ status: "ok" });
    expect(well.linear.detail).toContain("Linear knows Foreman");
    expect(Object.values(well).filter(({ status }) => status === "fail")).toEqual([]);
    expect(well.code).toBe(0);

    let status;
    const refuse = (request, next) => (request.url.includes("git-upload-pack") ? new Response("", { status }) : next());
    factory.intercepts.add(refuse);
    onTestFinished(() => factory.intercepts.delete(refuse));
    status = 404;
    expect(await doctor()).toMatchObject({
      code: 1,
      [`courier:${REPO}`]: { detail: expect.stringContaining("not found") },
    });
    status = 403;
    expect((await doctor())[`courier:${REPO}`].detail).toContain('lack the permission "Contents: read"');
  });
});
