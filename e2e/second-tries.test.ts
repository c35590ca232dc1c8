import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { until } from "./support/app";
import { REPO, startFactory } from "./support/factory";
import { call, classified, FIX, implementing, never, PUSH, planned, reviewed, turn, write } from "./support/stations";

const FINISHED = "acme/finished";
let factory;
beforeAll(async () => {
  const env = { FACTORY_CHECK_COMMAND: "true" };
  factory = await startFactory({ repos: { [REPO]: {}, [FINISHED]: {} }, env });
});
afterAll(() => factory.close());

/** GitHub refuses each new `thing`, such as a comment, that holds `words`. Returns a function that ends that. */
function refuse(thing, words) {
  const intercept = async (request, next) =>
    request.method === "POST" && request.url.endsWith(thing) && (await request.clone().text()).includes(words)
      ? Response.json({ message: "It is locked" }, { status: 422 })
      : next();
  const stop = () => factory.intercepts.delete(intercept);
  factory.intercepts.add(intercept);
  onTestFinished(stop);
  return stop;
}

const resume = ({ id }, from) => factory.api(`/runs/${id}/resume`, { from });
const QUESTION = [classified({ type: "question" })];

describe("a run that goes on", () => {
  test("after review rejected it makes its change again, with what a person said in hand", async () => {
    const reviewer = (request) =>
      reviewed(
        request,
        request.brief.includes("steered.txt") ? {} : { verdict: "reject", blocking_findings: ["Wrong approach."] },
      );
    const implementer = ({ messages }) =>
      implementing(FIX, ...(JSON.stringify(messages).includes("Try a file") ? [write("steered.txt", "1\n")] : []));
    const issue = await factory.label({ script: { implementer, reviewer } });
    const { id } = await issue.reaches("failed");
    await factory.api(`/runs/${id}/messages`, { text: "Try a file." });
    await issue.draft();
    expect(issue.requests("analyst")).toHaveLength(1);
  });

  test("pushes the commit that was proved, though a finisher was turned on meanwhile", async () => {
    let isStopped = false;
    const script = {
      reviewer: (request) => (isStopped ? reviewed(request) : never()),
      other: [turn(write("README.md", "Docs.\n"), PUSH), turn(call("submit", { summary: "Documented." }))],
    };
    const issue = await factory.label({ repo: FINISHED, script });
    await until(() => issue.requests("reviewer").length > 0);
    await issue.say("@foreman stop");
    const stopped = await issue.reaches("stopped");
    isStopped = true;
    await factory.update("settings", ({ repos }) => Object.assign(repos[FINISHED], { finishers: ["docs-writer"] }));
    await resume(stopped);
    expect((await (await issue.draft()).read()).head.sha).toBe(stopped.proof.commit);
  });

  test("from the implementer replaces the commit that it pushed before its draft was refused", async () => {
    let tries = 0;
    const implementer = ({ turn: count }) => implementing(write("try.txt", `${count === 0 ? ++tries : ""}\n`));
    const stop = refuse("/pulls", "");
    const issue = await factory.label({ script: { implementer } });
    const failed = await issue.reaches("failed");
    expect(factory.git(["show", `${failed.branch}:try.txt`])).toBe("1");
    stop();
    await resume(failed, "implementer");
    await issue.draft();
    expect(factory.git(["show", `${failed.branch}:try.txt`])).toBe("2");
  });

  test("posts the answer that GitHub refused, and a retry posts its new one", async () => {
    const answers = ["It is the first answer.", "It is the second answer."];
    const stop = refuse("/comments", answers[0]);
    const analyst = () => planned({ answer: answers[issue.requests("analyst").length - 1] });
    const issue = await factory.file({ script: { classifier: QUESTION, analyst } });
    await issue.label();
    const failed = await issue.reaches("failed");
    expect(failed.reason).toMatch(/not delivered.*It is locked/);
    stop();
    await resume(failed);
    await resume(await issue.reaches("finished"), "analyst");
    await issue.reaches("finished");
    expect((await issue.comments()).flatMap((body) => answers.filter((text) => body.includes(text)))).toEqual(answers);
  });

  test("with an answer from its thread keeps what its requester added through the API", async () => {
    const classifier = ({ brief }) =>
      classified(
        brief.includes("Never mind") ? { actionable: false } : { needs_clarification: true, questions: ["Which?"] },
      );
    const issue = await factory.file({ script: { classifier } });
    await factory.api("/runs", { repo: REPO, issue: issue.number, body: "Keep the old API." });
    await issue.reaches("waiting");
    await issue.say("Never mind.");
    await until(() => issue.requests("classifier").length === 2);
    expect(issue.sentTo("classifier")).toMatch(/Keep the old API[\s\S]*Never mind/);
  });

  test("tells the analyst what people said, and not the researcher, which can reach any host", async () => {
    const question = "What does reduce do?";
    const told = Promise.withResolvers();
    const classifier = () => told.promise.then(() => classified({ type: "question", research_question: question }));
    const research = factory.script(question, { researcher: [turn(call("submit", { summary: "It folds." }))] });
    const issue = await factory.label({ script: { classifier } });
    const { id } = await until(async () => (await issue.runs())[0]);
    await factory.api(`/runs/${id}/messages`, { text: "This is confidential." });
    told.resolve();
    await issue.reaches("finished");
    expect(issue.sentTo("analyst")).toContain("confidential");
    expect(research.map(({ messages }) => JSON.stringify(messages).includes("confidential"))).toEqual([false]);
  });
});
