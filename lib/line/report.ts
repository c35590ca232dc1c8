import { waysToAnswer } from "@/lib/approvals/on-thread";
import { fingerprint } from "@/lib/ids";
import { type Outcome, type RunContext, updateRun } from "@/lib/runs/context";
import { holdsOf } from "@/lib/runs/holds";
import { stagesOf } from "@/lib/runs/stages";
import { callerOf } from "@/lib/runs/write";
import { say } from "@/lib/threads";
import { showOutcomeOnGithub, showStepOnGithub } from "@/lib/threads/github-progress";
import { showOutcomeOnLinear, showStepOnLinear } from "@/lib/threads/linear-progress";
import { HEADLINES, runLink, type Step } from "@/lib/threads/steps";
import { compose } from "./brief";
import { paragraphs } from "./markdown";

/** Tells the requester which step comes next, unless the run is only passing it again on its way to a later one. */
export async function showProgress(context: RunContext, step: Step, round = 0): Promise<void> {
  const { id, thread } = context.run;
  const stages = await stagesOf(id);
  if (stages.some((row) => row.name === step && row.round === round && row.status === "done")) return;
  if (thread.kind === "github") await showStepOnGithub(context, thread.number, step, round);
  if (thread.kind === "linear") await showStepOnLinear(context, thread.sessionId, step, round);
}

/** Tells the requester how a stretch of work ended. A post that fails shows on the run as a failed call. */
export async function report(context: RunContext, outcome: Outcome): Promise<void> {
  const { status, reason, detail } = outcome;
  await updateRun(context);
  const { run } = context;
  const { thread } = run;
  if (status === "stopped" && run.stopsQuietly) return;
  const isSensitive = (await holdsOf(run.id)).some((hold) => hold.kind === "security" && hold.status !== "released");
  if (isSensitive && thread.kind === "github") return;

  const ways = status === "parked" ? await waysToAnswer(run.repo, thread) : null;
  const text = compose(`**${HEADLINES[status]}**`, paragraphs(reason), detail, ways?.text);
  if (run.kind === "session") {
    const kind = status === "failed" ? "error" : ways ? "question" : "reply";
    const post = { kind, body: compose(text, runLink(run)), options: ways?.options } as const;
    await say(callerOf(context), thread, post, `${run.id}:${fingerprint(status, run.resumedAt, run.budgets)}`);
  } else if (thread.kind === "github") await showOutcomeOnGithub(context, thread.number, outcome, text);
  else if (thread.kind === "linear") await showOutcomeOnLinear(context, thread.sessionId, outcome, text, ways?.options);
}
