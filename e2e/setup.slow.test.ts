import { createHash } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { until } from "./support/app";
import { REPO, startFactory } from "./support/factory";
import { bash, call, FIX, implementing, NEW_TEST, never, testFile, turn, WIDGETS, write } from "./support/stations";

const oidOf = (content) => createHash("sha256").update(content).digest("hex");
const pointerTo = (content) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oidOf(content)}\nsize ${content.length}\n`;
const LARGE = { ...WIDGETS, ".gitattributes": "*.bin filter=lfs -text\n" };
const UNNAMED = { ...WIDGETS, "package.json": '{ "type": "module" }' };
const REPOS = {
  [REPO]: {},
  "acme/unnamed": { files: UNNAMED },
  "acme/hopeless": { files: UNNAMED },
  "acme/broken": {},
  "acme/large": { files: { ...LARGE, "old.bin": pointerTo("old") } },
  "acme/lost": { files: { ...LARGE, "gone.bin": pointerTo("gone") } },
  "acme/library": { files: { "data.txt": "public" }, private: false },
  "acme/secret": { files: { "data.txt": "private" }, private: true },
  "acme/nested": { private: true },
  "acme/open": { private: false },
};

let factory;
const stored = new Map([[oidOf("old"), "old"]]);
beforeAll(async () => {
  const settings = { repos: { "acme/broken": { setupCommand: "echo no such package; exit 3" } } };
  factory = await startFactory({ repos: REPOS, env: { FACTORY_CHECK_COMMAND: "" }, settings });
  factory.intercepts.add(largeFileServer);
});
afterAll(() => factory.close());

/** The batch API of Git LFS, whose transfers go to signed addresses that must not be sent the token. */
async function largeFileServer(request, next) {
  const { pathname, origin } = new URL(request.url);
  const refuse = (status) => new Response(null, { status });
  if (pathname.startsWith("/signed/")) {
    const oid = pathname.slice(8);
    if (request.headers.has("authorization") || request.headers.get("x-signature") !== oid) return refuse(403);
    if (request.method === "PUT") stored.set(oid, await request.text());
    return new Response(stored.get(oid));
  }
  if (!pathname.endsWith(".git/info/lfs/objects/batch")) return next();
  if (request.headers.get("accept") !== "application/vnd.git-lfs+json") return refuse(406);
  if (!request.headers.has("authorization")) return refuse(401);
  const { operation, objects } = await request.json();
  const answer = ({ oid, size }) => {
    if (operation === "download" && !stored.has(oid))
      return { oid, size, error: { code: 404, message: "Object does not exist" } };
    if (operation === "upload" && stored.has(oid)) return { oid, size };
    return { oid, size, actions: { [operation]: { href: `${origin}/signed/${oid}`, header: { "x-signature": oid } } } };
  };
  return Response.json({ objects: objects.map(answer) });
}

function addSubmodules(repo, submodules) {
  const entries = Object.entries(submodules);
  const text = entries.map(([path, { url }]) => `[submodule "${path}"]\n\tpath = ${path}\n\turl = ${url}\n`).join("");
  const links = entries.map(([path, { from }]) => `M 160000 ${factory.git(["rev-parse", "main"], from)} ${path}\n`);
  const head = "commit refs/heads/main\ncommitter A <a@localhost> 0 +0000\ndata 3\nAdd\nfrom refs/heads/main^0\n";
  factory.git(
    ["fast-import", "--quiet"],
    repo,
    `${head}${links.join("")}M 100644 inline .gitmodules\ndata ${text.length}\n${text}`,
  );
}

const reading = (file, content) =>
  write(
    "test/reads.test.js",
    testFile(
      `test("reads", () => assert.equal(readFileSync("${file}", "utf8"), "${content}"));`,
      'import { readFileSync } from "node:fs";',
    ),
  );
const recipeOf = async (repo) => (await factory.api(`/recipe?repo=${repo}`)).versions[0];
const submitting = (command) =>
  turn(call("submit", { checks: [{ name: "test", command }], summary: "Node runs them." }));

describe.concurrent("the recipe", () => {
  test("is tried once, before the analyst, and an operator can edit it and hand it back", async () => {
    const issue = await factory.label();
    const { run } = await issue.draft();
    expect(run.stages.map(({ name }) => name).join()).toContain("trial,analyst");
    expect(issue.sentTo("implementer")).toContain("- npm test");
    const { version, stored } = await recipeOf(REPO);
    expect(stored).toMatchObject({ source: "inferred", trial: { isAccepted: true, summary: "1 test passed." } });
    expect((await (await factory.label()).draft()).run.stages.map(({ name }) => name)).not.toContain("trial");

    const save = (recipe, version) => factory.api("/recipe", { repo: REPO, recipe, version }, "PUT");
    await expect(save({ folder: "../up" }, version)).rejects.toThrow(/400.*inside the repository/);
    await expect(save({}, version - 1)).rejects.toThrow("409");
    await factory.run((await save({ checks: [{ name: "test", command: "true" }] }, version)).trialRunId, "failed");
    const edited = await recipeOf(REPO);
    expect(edited.stored).toMatchObject({
      source: "operator",
      trial: { isAccepted: false, summary: "No test passed." },
    });
    await factory.run((await save(null, edited.version)).trialRunId, "finished");
    expect((await recipeOf(REPO)).stored.source).toBe("inferred");
  });

  test("comes from the set-up station where inference runs no test, and only once it has run some", async () => {
    const requests = factory.script("The repository is acme/unnamed.\n\n<attempt>", {
      other: ({ brief }) => submitting(brief.includes("echo fine") ? "node --test" : "echo fine"),
    });
    const issue = await factory.label({ repo: "acme/unnamed" });
    expect((await issue.draft()).run.proof.verdict).toBe("proven");
    expect(requests).toHaveLength(2);
    expect(JSON.stringify(requests)).not.toContain(issue.title);
    expect((await recipeOf("acme/unnamed")).stored).toMatchObject({
      source: "station",
      recipe: { checks: [{ command: "node --test" }] },
    });
  });

  test("that cannot be found costs a model once, and leaves the work unchecked", async () => {
    const requests = factory.script("The repository is acme/hopeless.\n\n<attempt>", { other: submitting("true") });
    for (const _ of [1, 2]) {
      const { run } = await (await factory.label({ repo: "acme/hopeless" })).draft();
      expect([run.proof.verdict, requests.length]).toEqual(["unchecked", 2]);
    }
  });

  test("whose set-up command is the operator's, and fails, ends the run before the analyst", async () => {
    const issue = await factory.label({ repo: "acme/broken" });
    expect(await issue.reaches("failed")).toMatchObject({
      cause: "setup",
      reason: expect.stringContaining("no such package"),
    });
    expect(issue.requests("analyst")).toEqual([]);

    await factory.update("settings", ({ repos }) => Object.assign(repos["acme/broken"], { setupCommand: "true" }));
    await factory.api(`/runs/${(await issue.runs())[0].id}/resume`, {});
    expect((await issue.draft()).run.proof.verdict).toBe("proven");
  });
});

describe.concurrent("the courier", () => {
  test("carries Git LFS files both ways", async () => {
    const implementer = implementing(
      FIX,
      NEW_TEST,
      bash("cat old.bin old.bin > new.bin"),
      reading("new.bin", "oldold"),
    );
    const { run } = await (await factory.label({ repo: "acme/large", script: { implementer } })).draft();
    expect(run.proof.verdict).toBe("proven");
    expect(factory.git(["show", `${run.branch}:new.bin`], "acme/large")).toBe(pointerTo("oldold").trim());
    expect(stored.get(oidOf("oldold"))).toBe("oldold");
  });

  test("keeps a new Git LFS file when a run is stopped, and goes on in a new sandbox", async () => {
    let isStopped = false;
    const [handIn, submit] = implementing(FIX, bash("cat saved.bin"));
    const implementer = [turn(bash("printf saved > saved.bin")), () => (isStopped ? handIn : never()), submit];
    const issue = await factory.label({ repo: "acme/large", script: { implementer } });
    await until(() => issue.requests("implementer").length === 2);
    await issue.say("@foreman stop");
    const { id } = await issue.reaches("stopped");
    isStopped = true;
    await factory.api(`/runs/${id}/resume`, {});
    await issue.draft();
    expect(issue.requests("implementer").at(-1).results[1]).toMatch(/^saved/);
    expect(stored.get(oidOf("saved"))).toBe("saved");
  });

  test("carries public and private submodules", async () => {
    addSubmodules("acme/nested", {
      library: { url: `${factory.hub.url}/acme/library.git`, from: "acme/library" },
      secret: { url: "../secret", from: "acme/secret" },
    });
    const implementer = implementing(
      FIX,
      NEW_TEST,
      bash("cat library/* secret/*; grep -r token .git/config */.git/config"),
    );
    const issue = await factory.label({ repo: "acme/nested", by: "colleague", script: { implementer } });
    expect((await issue.draft()).run.proof.verdict).toBe("proven");
    expect(issue.sentTo("implementer")).toContain("publicprivate");
    expect(issue.sentTo("implementer")).not.toContain(factory.tokens.maintainer);
  });

  test("names a Git LFS file that it cannot fetch, before the work", async () => {
    const issue = await factory.label({ repo: "acme/lost" });
    expect((await issue.reaches("failed")).reason).toMatch(/gone\.bin: Object does not exist.*omit/);
    expect(issue.requests("analyst")).toEqual([]);
  });

  test("tells the requester of each submodule that it leaves empty", async () => {
    addSubmodules("acme/open", {
      secret: { url: "../secret.git", from: "acme/secret" },
      theme: { url: "https://git.invalid/a/b", from: "acme/library" },
    });
    const implementer = implementing(FIX, NEW_TEST, bash("echo found: $(find secret theme -type f | wc -l)"));
    const issue = await factory.label({ repo: "acme/open", script: { implementer } });
    await issue.draft();
    expect(issue.sentTo("implementer")).toContain("found: 0");
    expect((await issue.comments()).join()).toMatch(
      /submodule secret: acme\/secret is not public[\s\S]*submodule theme/,
    );
  });
});
