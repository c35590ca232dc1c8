import { execFileSync } from "node:child_process";
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { readdir, rm } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { until } from "./support/app";
import { API_TOKEN, REPO, startFactory, UNPROVED } from "./support/factory";
import { bash, changed, classified, FIX, NEW_TEST, never, PUSH, reviewed, turn } from "./support/stations";

const pullsFor = async (factory, issue) =>
  (await factory.github("GET /pulls?state=all")).filter(({ body }) => body.includes(`Closes #${issue.number}\n`));

/** Kills the app mid-implementation, deletes `lost` from its data folder, and starts it again. */
async function survivesKill(factory, lost) {
  let isKilled = false;
  const issue = await factory.label({
    script: {
      implementer: [
        turn(FIX, bash("git commit -qam fix"), NEW_TEST),
        () => (isKilled ? turn(bash("git status --short"), PUSH) : never()),
        changed(),
      ],
    },
  });
  await until(() => issue.requests("implementer").length === 2);
  await factory.app.end("SIGKILL");
  isKilled = true;
  const data = factory.variables.FACTORY_DATA_DIR;
  for (const part of lost) await rm(path.join(data, part), { recursive: true });
  await factory.start();

  const { run } = await issue.draft();
  expect(run.proof.verdict).toBe("proven");
  expect(issue.requests("analyst")).toHaveLength(1);
  expect(issue.requests("implementer").at(-1).results[0]).toBe("?? test/empty.test.js");
  expect(await pullsFor(factory, issue)).toHaveLength(1);
  expect(await issue.comments()).toHaveLength(1);
  expect(await readdir(path.join(data, "sandboxes/live"))).toEqual([]);
}

describe("as a GitHub App, on PGlite", () => {
  let factory;
  beforeAll(async () => {
    const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    factory = await startFactory({
      env(hub) {
        hub.registerApp({ id: 7, slug: "shopfloor", publicKey, repos: [REPO] });
        return {
          GITHUB_TOKEN: "",
          GITHUB_APP_ID: "7",
          GITHUB_APP_PRIVATE_KEY: privateKey.export({ type: "pkcs1", format: "pem" }).replaceAll("\n", "\\n"),
        };
      },
    });
  });
  afterAll(() => factory.close());

  function intercept(handle) {
    factory.intercepts.add(handle);
    onTestFinished(() => factory.intercepts.delete(handle));
    return () => factory.intercepts.delete(handle);
  }
  /** For a test that is not about proof. */
  async function skipProof() {
    const setChecks = (checks) => factory.update("settings", ({ repos }) => Object.assign(repos[REPO], { checks }));
    await setChecks(UNPROVED.checks);
    onTestFinished(() => setChecks([]));
  }
  const is = (request, method, ending) => request.method === method && new URL(request.url).pathname.endsWith(ending);

  test("a run killed mid-implementation, its sandbox and mirror then deleted, finishes with one pull request", () =>
    survivesKill(factory, ["sandboxes", "mirrors"]));

  test("a kill after the draft is opened, before its receipt, opens no second one", async () => {
    await skipProof();
    const killed = Promise.withResolvers();
    const stop = intercept(async (request, next) => {
      const response = await next();
      if (is(request, "POST", "/pulls")) killed.resolve(await factory.app.end("SIGKILL"));
      return response;
    });
    const issue = await factory.label();
    await killed.promise;
    stop();
    await factory.start();
    await issue.draft();
    expect(await pullsFor(factory, issue)).toMatchObject([{ user: { login: "shopfloor[bot]" } }]);
  });

  test("a kill leaves no command running", async () => {
    const sleepers = () => execFileSync("ps", ["-A", "-o", "args"], { encoding: "utf8" }).match(/^sleep 98765$/m);
    const issue = await factory.label({ script: { analyst: [turn(bash("sleep 98765")), never] } });
    await until(sleepers);
    await factory.app.end("SIGKILL");
    await until(() => !sleepers(), 5000);
    await factory.start();
    await factory.api(`/runs/${(await issue.runs())[0].id}/stop`, {});
    await issue.reaches("stopped");
  });

  test("a station's failed tries are still counted after a restart", async () => {
    let tries = 0;
    const implementer = ({ turn: count }) => (count > 0 ? { text: "Done." } : ++tries === 2 ? never() : turn(FIX));
    const issue = await factory.label({ script: { implementer } });
    await until(() => tries === 2);
    await factory.app.end("SIGKILL");
    await factory.start();
    const { reason, stages } = await issue.reaches("failed");
    expect(reason).toContain("The implementer failed twice");
    expect(stages.filter(({ name }) => name === "implementer")).toHaveLength(2);
    expect(await issue.comments()).toEqual([expect.stringContaining("failed twice")]);
  });

  test("an event stream that is dropped goes on from its last event, and gives each once", async () => {
    const answer = Promise.withResolvers();
    const issue = await factory.label({ script: { classifier: () => answer.promise } });
    await until(() => issue.requests("classifier").length > 0);
    const [{ id }] = await issue.runs();
    async function listen(after, isEnough) {
      const headers = { authorization: `Bearer ${API_TOKEN}`, accept: "text/event-stream", "last-event-id": after };
      const { body } = await fetch(`${factory.url}/api/v1/runs/${id}/events`, { headers });
      let text = "";
      for await (const chunk of body.pipeThrough(new TextDecoderStream())) {
        text += chunk;
        if (text.endsWith("\n\n") && isEnough.test(text)) break;
      }
      return [...text.matchAll(/^id: (\d+)$/gm)].map(([, seq]) => Number(seq));
    }
    const before = await listen(0, /"classifier"/);
    answer.resolve(classified({ actionable: false }));
    await issue.reaches("finished");
    const missed = await listen(before.at(-1), /"status":"finished"/);
    const { items } = await factory.api(`/runs/${id}/events?after=0`);
    expect([...before, ...missed]).toEqual(items.map(({ seq }) => seq));
    expect(items.at(-1)).toMatchObject({ type: "status", status: "finished" });
  });

  test("a question asked before a restart can be answered after it", async () => {
    const classifier = ({ brief }) =>
      classified(
        brief.includes("Never mind") ? { actionable: false } : { needs_clarification: true, questions: ["Which?"] },
      );
    const issue = await factory.label({ script: { classifier } });
    await issue.reaches("waiting");
    expect(await factory.app.end("SIGINT")).toBe(0);
    await factory.start();
    await issue.say("Never mind.");
    await until(() => issue.requests("classifier").length === 2);
    await issue.reaches("finished");
  });

  test("a comment whose reply was lost is not posted twice", async () => {
    const stop = intercept(async (request, next) => {
      const response = await next();
      if (!is(request, "POST", "/comments")) return response;
      stop();
      return new Response("Bad gateway", { status: 502 });
    });
    const issue = await factory.label({ script: { classifier: [classified({ actionable: false })] } });
    await issue.reaches("finished");
    expect(await issue.comments()).toHaveLength(1);
  });

  test("a token that expires just before the push is replaced by one for the same repository", async () => {
    await skipProof();
    const asked = [];
    intercept(async (request, next) => {
      if (is(request, "POST", "/access_tokens")) asked.push(await request.clone().json());
      return next();
    });
    const reviewer = (request) => {
      factory.hub.expireAppTokens();
      return reviewed(request);
    };
    await (await factory.label({ script: { reviewer } })).draft();
    expect(asked.at(-1)).toMatchObject({ repositories: ["widgets"] });
  });

  test("when no new token can be had, the run fails and keeps its commit for a resume", async () => {
    await skipProof();
    let restore;
    const refuse = (request, next) =>
      is(request, "POST", "/access_tokens") ? Response.json({ message: "Suspended" }, { status: 403 }) : next();
    const reviewer = (request) => {
      factory.hub.expireAppTokens();
      factory.intercepts.add(refuse);
      restore = () => factory.intercepts.delete(refuse);
      return reviewed(request);
    };
    const issue = await factory.label({ script: { reviewer } });
    const failed = await issue.reaches("failed").finally(() => restore());
    expect(failed.reason).toContain("Suspended");
    await factory.api(`/runs/${failed.id}/resume`, {});
    expect((await (await issue.draft()).read()).head.sha).toBe(failed.proof.commit);
    expect(issue.requests("reviewer")).toHaveLength(1);
  });

  test("a remote that refuses pushes stops the run, which names the missing permission", async () => {
    await skipProof();
    intercept((request, next) =>
      request.url.includes("git-receive-pack") ? new Response("Write access not granted.", { status: 403 }) : next(),
    );
    const issue = await factory.label();
    expect((await issue.reaches("failed")).reason).toContain("Contents: write");
    expect(await issue.comments()).toEqual([expect.stringContaining("Contents: write")]);
  });

  test("a fetch that broke off after its commit had come is made again", async () => {
    await skipProof();
    await (await factory.label()).draft();
    const files = { "a.txt": randomBytes(200_000).toString("hex"), "z/AGENTS.md": "Never use var." };
    await factory.hub.commit(REPO, { branch: "main", message: "Add a guide", files });
    let cuts = 0;
    intercept(async (request, next) => {
      const response = await next();
      if (!request.url.endsWith("/git-upload-pack")) return response;
      const body = await response.bytes();
      // Three are tried at once, and then the run waits.
      const isCut = body.length > 150_000 && ++cuts <= 3;
      return new Response(isCut ? body.slice(0, 150_000) : body, response);
    });
    await (await factory.label()).draft();
    expect(cuts).toBe(4);
  });

  test("a failing clone shows its token nowhere, and a relabel starts afresh", async () => {
    let token;
    const stop = intercept((request, next) => {
      if (!request.url.includes("git-upload-pack")) return next();
      token = atob(request.headers.get("authorization").split(" ")[1]).split(":")[1];
      return new Response(`No such repository for ${token}`, {
        status: 400,
        headers: { "content-type": "text/plain" },
      });
    });
    const issue = await factory.label({ script: { implementer: [changed()] } });
    const failed = await issue.reaches("failed");
    expect(failed.reason).toContain("No such repository for [masked]");
    expect(JSON.stringify([failed, await issue.comments(), factory.app.output])).not.toContain(token);
    stop();
    await issue.relabel();
    await issue.reaches("finished", { nth: 1 });
  });
});
