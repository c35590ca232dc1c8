import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { CATALOG_EXAMPLE, SCRIPT_EXAMPLE } from "@/lib/catalog/examples";
import { until } from "./support/app";
import { command } from "./support/commands";
import { callReaches, chatWith } from "./support/conversations";
import { API_TOKEN, REPO, startFactory } from "./support/factory";
import { call, FIX, implementing, NEW_TEST, never, turn } from "./support/stations";

const BOUND = "bound-value-for-tests";
const POLICY =
  'effects = ["read"]\nruntimes = ["site"]\napproval_modes = ["always", "session"]\nenv.DEPLOY_TOKEN = "HOSTS_TOKEN"\n';
const entry = (name, family, rest) =>
  `[tools.${name}]\nfamily = "${family}"\ndescription = "x"\neffects = ["read"]\n${rest}\n`;
const script = (name, rest = "") =>
  entry(name, "script", `source = "tools/${name}.sh"\n${rest || 'command = ["sh", "{source}"]'}`);
const mcp = (name, rest = "") => entry(name, "mcp", `runtime = "site"\n${rest}`);

const FILES = {
  [SCRIPT_EXAMPLE.path]: SCRIPT_EXAMPLE.text,
  ".foreman/tools.toml": [
    CATALOG_EXAMPLE,
    script(
      "deploy",
      `command = ["sh", "{source}", "--env", "{env}", "--count", "{count}", "{target}"]
approval = "session"
input.properties = { env = { default = "staging" }, count = { type = "integer", default = 5 }, target = {} }`,
    ),
    script("ask"),
    script("report", 'command = ["sh", "{source}"]\nenv = ["DEPLOY_TOKEN"]'),
    mcp("where", 'env = ["DEPLOY_TOKEN"]'),
    mcp("hang", "timeout_seconds = 1"),
    mcp("crash"),
  ].join("\n"),
  "tools/deploy.sh": '. tools/helper.sh; echo "$*"\n',
  "tools/helper.sh": "echo first helper\n",
  "tools/ask.sh": `ask() { echo "{\\"question\\": \\"$1\\", \\"choices\\": [\\"a\\", \\"b\\"]}" > "$FOREMAN_CHECKPOINT"; exit; }
[ -n "$FOREMAN_CHOICE_1" ] || ask One
[ -n "$FOREMAN_CHOICE_2" ] || ask Two
echo "$FOREMAN_ANSWERS"\n`,
  "tools/report.sh": `seq 50000; echo one > /dev/stderr; echo two > /dev/stderr; seq 300000 >&2
cd "$FOREMAN_OUTPUT"; mkdir sub; echo "$DEPLOY_TOKEN" > sub/a.txt; printf '\\377\\000' > b.bin
mkdir .git; echo x > .git/config; ln -s b.bin latest\n`,
};

let factory;
const onHost = (name) => path.join(factory.variables.FACTORY_DATA_DIR, name);
const merge = (files) => factory.hub.commit(REPO, { branch: "main", files });
const tools = (words, ...more) => command("tools", ...words.split(" "), ...more);
const queue = (name, args = {}) => tools(`call queue ${name} --args`, JSON.stringify(args));
const approved = async (name, args) => (await tools(`call approve ${(await queue(name, args)).id}`)).id;
const run = async (name, args) => tools(`call run ${await approved(name, args)}`);
const actAs = (token) => Object.assign(process.env, { FACTORY_URL: factory.url, FACTORY_API_TOKEN: token });

// The shell stays between Foreman and the server, as `npx` does.
const defineSite = (place) =>
  writeFileSync(
    onHost("runtimes.toml"),
    `runtimes.site.command = ${JSON.stringify(["sh", "-c", '"$@"; exit', "sh", process.execPath, path.resolve("e2e/support/stubborn-mcp.mjs"), place])}`,
  );

beforeAll(async () => {
  factory = await startFactory({ proves: false, env: { HOSTS_TOKEN: BOUND } });
  await merge(FILES);
});
beforeEach(() => {
  actAs(API_TOKEN);
  writeFileSync(onHost("host-policy.toml"), POLICY);
});
afterAll(() => factory?.close());

test("a call runs with its defaults, on the commit that was approved", async () => {
  await expect(queue("deploy", { target: "prod", evn: "x" })).rejects.toThrow("evn");
  await expect(queue("deploy", { target: "--force" })).rejects.toThrow('cannot begin with "-"');
  const id = await approved("deploy", { target: "prod" });
  await merge({ "tools/helper.sh": "echo second helper\n" });
  expect(await tools(`call run ${id}`)).toMatchObject({
    args: { env: "staging", count: 5 },
    result: {
      stdout: "first helper\n--env staging --count 5 prod\n",
      command: ["sh", "./tools/deploy.sh", "--env", "staging", "--count", "5", "prod"],
    },
  });
  expect(await tools("run latest --tool Deploy")).toMatchObject({ id });
});

test("a script is told every answer, and its call says where it stands", async () => {
  const answer = async ({ result: { checkpoint } }, choice) => {
    await tools(`checkpoint approve ${checkpoint} --choice ${choice}`);
    return tools(`checkpoint resume ${checkpoint}`);
  };
  const first = await run("ask");
  expect(first).toMatchObject({ code: 3, status: "paused" });
  const last = await answer(await answer(first, "b"), "a");
  expect([last.status, JSON.parse(last.result.stdout)]).toEqual([
    "succeeded",
    [
      { question: "One", choice: "b" },
      { question: "Two", choice: "a" },
    ],
  ]);
  expect(await tools(`call show ${first.id}`)).toMatchObject({ status: "resumed" });

  const again = await run("ask");
  await tools(`checkpoint reject ${again.result.checkpoint} --reason Friday`);
  expect(await tools("run latest")).toMatchObject({
    id: again.id,
    status: "rejected",
    reason: expect.stringContaining("Friday"),
  });
});

test("a receipt keeps the two streams apart and whole up to their limit, and the files", async () => {
  const { id, result } = await run("report");
  expect(result.stdout).toBe(Array.from({ length: 50_000 }, (_, index) => `${index + 1}\n`).join(""));
  expect(result.stderr).toMatch(/^one\ntwo\n1\n[^[]*\[\d+ bytes left out\][^[]*\n300000\n$/);
  expect(result.leftOut).toEqual([expect.stringContaining("standard error"), expect.stringContaining("1 link")]);
  const { written } = await tools(`run files ${id} --out`, path.join(factory.folder, "files"));
  expect(written.map((file) => readFileSync(file, "latin1"))).toEqual(["x\n", "\xff\0", "[masked]\n"]);
  expect(written[0]).toMatch(/_git.config$/);
});

test("a slip in the host policy blocks a call, which `--next` passes and which can be held", async () => {
  const [blocked, free] = [await approved("report"), await approved("deploy", { target: "x" })];
  writeFileSync(onHost("host-policy.toml"), POLICY.replace("effects", "efects"));
  await expect(tools(`call run ${free}`)).rejects.toThrow(/efects.*stays approved/);
  await expect(tools("call run --next")).rejects.toThrow(new RegExp(`${blocked}.*${free}`, "s"));
  writeFileSync(onHost("host-policy.toml"), POLICY.replace("DEPLOY", "DEPLY"));
  expect(await tools("call run --next")).toMatchObject({
    id: free,
    status: "succeeded",
    passed: [{ id: blocked, reason: expect.stringContaining("DEPLOY_TOKEN") }],
  });
  await tools(`call hold ${blocked} --reason freeze`);
  expect(await tools(`call show ${blocked}`)).toMatchObject({
    status: "held",
    heldBy: "api:token",
    heldReason: "freeze",
  });
  await expect(tools(`call run ${blocked}`)).rejects.toThrow("held");
});

test("the orchestrator's call waits again while it is blocked, and its approval lasts only for one commit", async () => {
  const chat = chatWith(factory);
  await chat.use(call("connection_search", { query: "deploy", connection: "team" }));
  const { call: parked, run: session } = await chat.use(call("team__deploy", { target: "a" }));
  writeFileSync(onHost("host-policy.toml"), "oops");
  await tools(`call approve ${parked.id}`);
  expect((await callReaches(factory, parked.id, "pending")).reason).toContain("host policy is broken");
  writeFileSync(onHost("host-policy.toml"), POLICY);
  await tools(`call approve ${parked.id}`);
  await callReaches(factory, parked.id, "succeeded");
  await factory.run(session.id, "finished");
  await merge({ "tools/helper.sh": "echo third helper\n" });
  expect((await chat.use(call("team__deploy", { target: "b" }))).call).toMatchObject({
    status: "pending",
    reason: expect.stringContaining("once in each conversation"),
  });
});

test("a command and a playbook are planned with their text filled in", async () => {
  expect(await tools("call plan explain-change")).toMatchObject({
    code: 0,
    text: expect.stringContaining("commit HEAD."),
  });
  expect(await tools("call plan find-the-cause --args", '{"symptom": "$0 {symptom}"}')).toMatchObject({
    text: expect.stringMatching(/^The symptom: \$0 \{symptom\}\n/),
  });
  expect(await tools("call plan find-the-cause")).toMatchObject({
    code: 1,
    blockers: [expect.stringContaining("symptom")],
  });
});

test("people have their own tokens, and the host can require a second person", async () => {
  const [ann, bob] = [await command("tokens", "create", "@Ann"), await command("tokens", "create", "bob")];
  writeFileSync(onHost("host-policy.toml"), `separate_approver = true\n${POLICY}`);
  actAs(ann.token);
  const { id } = await queue("deploy", { target: "two" });
  await expect(tools(`call approve ${id}`)).rejects.toThrow("someone else");
  await expect(command("tokens", "create", "eve")).rejects.toThrow("cannot make another");
  await expect(command("tokens", "revoke", bob.id)).rejects.toThrow("no token");
  actAs(bob.token);
  expect(await tools(`call approve ${id}`)).toMatchObject({ principal: "api:ann", decidedBy: "api:bob" });
  await tools(`call reject ${id}`);
  expect(JSON.stringify(await command("tokens", "list"))).not.toMatch(/hash|foreman_|ann/);
  await command("tokens", "revoke", bob.id);
  await expect(tools("call list")).rejects.toThrow("bearer token");
});

test("`doctor --local` hides what was dismissed on the install", async () => {
  const checkout = path.join(factory.folder, "checkout");
  for (const [file, text] of Object.entries(FILES)) {
    mkdirSync(path.dirname(path.join(checkout, file)), { recursive: true });
    writeFileSync(path.join(checkout, file), text);
  }
  const aboutDeploy = async () =>
    (await tools("doctor --local --dir", checkout)).items.filter(({ subject }) => subject === "deploy");
  await tools(`doctor --dismiss ${(await aboutDeploy())[0].id} --reason fine`);
  expect(await aboutDeploy()).toEqual([]);
});

test("an MCP entry gets its labels, its server's schema and a cancellation, and only from the runtime as defined", async () => {
  defineSite("staging");
  const { pid } = await tools("runtime start site");
  expect(readFileSync(onHost("runtimes/site.pid"), "utf8")).toBe(`${pid}\n`);
  await expect(queue("where", { depth: "deep" })).rejects.toThrow("depth");
  const { output } = (await run("where", { depth: 1 })).result;
  expect(output).toMatch(new RegExp(`^staging.* ${BOUND.length} characters`));
  expect(await run("hang")).toMatchObject({ status: "unknown", reason: expect.stringContaining("told to stop") });
  await until(async () => (await tools("runtime show site")).log.includes("The work was cancelled."));

  const forStaging = await approved("where", { depth: 1 });
  defineSite("production");
  expect(await tools("runtime status site")).toMatchObject({ code: 1, items: [{ status: "outdated" }] });
  const forProduction = await approved("where", { depth: 2 });
  await expect(tools(`call run ${forProduction}`)).rejects.toThrow("earlier definition");
  await tools("runtime restart site");
  const { stdout: left } = spawnSync("ps", ["-o", "args=", "-p", /process (\d+)/.exec(output)[1]]);
  expect(String(left)).not.toContain("stubborn");
  expect(await tools("call run --next")).toMatchObject({
    result: { output: expect.stringMatching(/^production/) },
    passed: [{ id: forStaging, reason: expect.stringContaining("stale") }],
  });

  await run("crash");
  expect((await tools("runtime restart site")).log).toMatch(/The disk is on fire\.\n--- Started by/);

  writeFileSync(onHost("runtimes.toml"), "oops");
  await expect(tools("runtime restart site")).rejects.toThrow("line 1");
  writeFileSync(onHost("runtimes.toml"), "");
  expect((await tools("runtime list")).items).toMatchObject([{ name: "site", status: "outdated" }]);
  expect(await tools("runtime stop site")).toMatchObject({ code: 0, status: "stopped" });
  expect(existsSync(onHost("runtimes/site.pid"))).toBe(false);
});

test("stations get the skills and scripts that name them, and the repository's own skills, with no call and no secret", async () => {
  const kept = (more) => `---\ndescription: >\n  How we\n  test.\n${more}---\nOne assertion in each test.\n`;
  await merge({
    ".foreman/tools.toml": [
      entry("style", "skill", 'body = "Never abbreviate."\nstations = ["Implementer", "classifier"]'),
      entry("testing", "skill", 'source = ".claude/skills/testing/SKILL.md"'),
      script(
        "lint",
        'command = ["sh", "{source}", "{file}"]\ninput.properties.file = {}\nenv = ["DEPLOY_TOKEN"]\nstations = ["implementer"]',
      ),
    ].join("\n"),
    "tools/lint.sh": 'echo "<$1> <$DEPLOY_TOKEN>"; grep -o "b, 0" sum.js\n',
    "skills/testing/SKILL.md": kept(""),
    "skills/wipe/SKILL.md": kept(""),
    ".agents/skills/reset/SKILL.md": kept(""),
    ".agents/skills/reset/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
    ".agents/skills/wipe/SKILL.md": kept("disable-model-invocation: true\n"),
  });
  const link = "commit refs/heads/main\ncommitter a <a@example.com> now\ndata 0\nfrom refs/heads/main^0\n";
  factory.git(
    ["fast-import", "--quiet", "--date-format=now"],
    REPO,
    `${link}M 120000 inline .claude/skills\ndata 9\n../skills`,
  );
  const calls = [
    call("team__lint", { file: "it's $(id)" }),
    ...["testing", "wipe"].map((name) => call("load_skill", { name })),
  ];
  const issue = await factory.label({
    title: "Sum nothing, our way",
    script: { implementer: [turn(FIX), turn(...calls), ...implementing(NEW_TEST)] },
  });
  await issue.reaches("delivered");
  const seenBy = (agent) => JSON.stringify(issue.requests(agent).at(-1));
  const has = (text) =>
    ["classifier", "analyst", "implementer", "reviewer"].filter((agent) => seenBy(agent).includes(text));
  expect(has("Never abbreviate.")).toEqual(["classifier", "implementer"]);
  expect(has("team__lint")).toEqual(["implementer"]);
  expect(has("load_skill")).toEqual(["analyst", "implementer", "reviewer"]);
  expect(seenBy("implementer")).toContain("There is no skill called wipe. You have: testing.");
  expect(seenBy("implementer")).toMatch(/<it's \$\(id\)> <>\\nb, 0.*One assertion in each test/);
  expect((await tools("run list --tool lint")).items).toEqual([]);
  expect(await tools("call plan testing")).toMatchObject({ code: 0, text: expect.stringContaining("One assertion") });
});

test("what a team's script changed is still there when a stopped run goes on in a new sandbox", async () => {
  await merge({
    ".foreman/tools.toml": script("generate", 'command = ["sh", "{source}"]\nstations = ["implementer"]'),
    "tools/generate.sh": "echo 1 > generated.txt\n",
  });
  let isStopped = false;
  const [handIn, submit] = implementing(FIX);
  const implementer = [turn(call("team__generate")), () => (isStopped ? handIn : never()), submit];
  const issue = await factory.label({ script: { implementer } });
  await until(() => issue.requests("implementer").length === 2);
  await issue.say("@foreman stop");
  const { id } = await issue.reaches("stopped");
  isStopped = true;
  await factory.api(`/runs/${id}/resume`, {});
  const { run } = await issue.draft();
  expect(factory.git(["show", `${run.proof.commit}:generated.txt`])).toBe("1");
});

test("the draft of projections and the install's pack both have a skill's helper files", async () => {
  await merge({
    ".foreman/tools.toml": `projections.agents = ["codex"]\n${entry("ship", "skill", 'source = "skills/ship/SKILL.md"')}`,
    "skills/ship/SKILL.md": "---\ndisable-model-invocation: true\n---\nShip it.\n",
    "skills/ship/references/été 1.md": "Summer.\n",
  });
  const { number } = await factory.api("/catalog/projections", {});
  expect((await factory.github(`GET /pulls/${number}/files`)).map(({ filename }) => filename)).toEqual(
    expect.arrayContaining(["agents/openai.yaml", "references/été 1.md"].map((file) => `.agents/skills/ship/${file}`)),
  );
  expect((await factory.api("/catalog/pack")).files.ship["skills/ship/references/été 1.md"].content).toBe("Summer.\n");
});
