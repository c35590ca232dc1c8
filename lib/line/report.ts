import type { Call } from "@/db/schema";
import { fingerprint } from "@/lib/base/ids";
import { isOutage } from "@/lib/base/outage";
import { compose } from "@/lib/base/text/compose";
import { paragraphs } from "@/lib/base/text/markdown";
import { together } from "@/lib/base/together";
import { type Outcome, type RunContext, updateRun } from "@/lib/engine/runs/context";
import { isLive } from "@/lib/engine/runs/create";
import { stagesOf } from "@/lib/engine/runs/stages";
import { callerOf } from "@/lib/engine/runs/write";
import { waitsOf } from "@/lib/engine/waits/of-run";
import { say } from "./threads";
import { replyOnGithub, showOutcomeOnGithub, showStepOnGithub } from "./threads/github-progress";
import { showOutcomeOnLinear, showStepOnLinear } from "./threads/linear-progress";
import { showProofOutcome } from "./threads/proof-progress";
import { showOutcomeOnSlack, showStepOnSlack } from "./threads/slack-progress";
import { HEADLINES, runLink, type Step } from "./threads/steps";
import { waysToAnswer } from "./threads/waiting";

/** Does a step's work while the requester is told of it, since a post can take a second. */
export async function showing<Result>(context: RunContext, step: Step, round: number, work: () => Promise<Result>) {
  // A copy, so that the post does not count as a call of the stage that begins meanwhile.
  const posting = showProgress({ ...context }, step, round);
  const [result] = await together([work(), posting]);
  return result;
}

/** It says nothing when the run is only passing the step again, on its way to a later one. */
async function showProgress(context: RunContext, step: Step, round: number): Promise<void> {
  const { id, thread } = context.run;
  const stages = await stagesOf(id);
  if (stages.some((row) => row.name === step && row.round === round && row.status === "done")) return;
  if (thread.kind === "github") await showStepOnGithub(context, thread.number, step, round);
  if (thread.kind === "linear") await showStepOnLinear(context, thread.sessionId, step, round);
  if (thread.kind === "slack") await showStepOnSlack(context, thread, step, round);
}

/**
 * Tells the requester how a stretch of work ended, and returns that outcome. A post that fails shows on the run as
 * a failed call, and changes the outcome only when the post was the work itself: an answer, or questions.
 */
export async function report(context: RunContext, outcome: Outcome): Promise<Outcome> {
  const { status, reply } = outcome;
  await updateRun(context);
  const { run } = context;
  const { thread } = run;
  if (run.kind === "proof") {
    if (isLive(outcome)) return outcome;
    const receipt = await showProofOutcome(context, outcome);
    return run.proof ? asPosted(outcome, receipt) : outcome;
  }
  if (status === "stopped" && run.stopsQuietly) return outcome;
  const isSensitive = (await waitsOf(run.id)).some((wait) => wait.kind === "security" && wait.status !== "approved");
  if (isSensitive && (thread.kind === "github" || (thread.kind === "slack" && thread.isShared))) return outcome;

  const ways = status === "parked" ? await waysToAnswer(run.repo, thread).catch(nullInOutage) : null;
  const textOf = ({ status, reason, detail }: Outcome) =>
    compose(`**${HEADLINES[status]}**`, paragraphs(reason), detail, ways?.text);
  if (run.kind === "session") {
    const kind = status === "failed" ? "error" : ways ? "question" : "reply";
    const post = { kind, body: compose(textOf(outcome), runLink(run)), options: ways?.options } as const;
    await say(callerOf(context), thread, post, `${run.id}:${fingerprint(status, run.resumedAt, run.budgets)}`);
  } else if (thread.kind === "github") {
    const told = reply ? asPosted(outcome, await replyOnGithub(context, thread.number, reply)) : outcome;
    await showOutcomeOnGithub(context, thread.number, told, textOf(told));
    return told;
  } else if (thread.kind === "linear") {
    const receipt = await showOutcomeOnLinear(context, thread.sessionId, outcome, textOf(outcome), ways?.options);
    if (reply) return asPosted(outcome, receipt);
  } else if (thread.kind === "slack") {
    const receipt = await showOutcomeOnSlack(context, thread, outcome, textOf(outcome), ways?.options);
    if (reply) return asPosted(outcome, receipt);
  }
  return outcome;
}

/** Foreman may have to ask GitHub for its own name. The post is owed all the same, without that hint. */
const nullInOutage = (error: unknown) => (isOutage(error) ? null : Promise.reject(error));

/** Questions that were not posted can still be answered in the inbox, so their run goes on waiting. */
function asPosted(outcome: Outcome, receipt: Call | null): Outcome {
  if (receipt?.status !== "failed" && receipt?.status !== "denied") return outcome;
  const { reason } = receipt;
  return outcome.status === "waiting"
    ? {
        status: "waiting",
        cause: "question",
        reason: `Its questions are in the inbox, and could not be posted: ${reason}`,
      }
    : { status: "failed", cause: "write", reason: `Its reply was not delivered: ${reason}` };
}
