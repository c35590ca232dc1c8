import { fingerprint } from "@/lib/base/ids";
import { bullets, compose } from "@/lib/base/text/compose";
import { items, paragraphs } from "@/lib/base/text/markdown";
import type { RunContext } from "@/lib/engine/runs/context";
import { steerRun } from "@/lib/engine/runs/control";
import { redoFrom } from "@/lib/engine/runs/redo";
import { outputOf } from "@/lib/engine/runs/stages";
import type { AnswerHandler } from "@/lib/engine/waits/answer";
import { goOnOrStop } from "@/lib/engine/waits/handlers";
import { waitForPerson } from "@/lib/engine/waits/of-run";
import type { Plan } from "@/stations/analyst";
import type { Triage } from "@/stations/classifier";
import { repositoryOf } from "./footing";

const SIZES: Triage["complexity"][] = ["trivial", "small", "medium", "large"];

/** A label, a comment or a pull request would each draw the public's eye to a hole that is still open. */
export async function holdIfSensitive(context: RunContext, { type, summary }: Triage): Promise<void> {
  if (type !== "security" || !(await repositoryOf(context.run.repo)).isPublic) return;
  const reason =
    "This looks like a security report on a public repository. Nothing is posted until a person resumes the run.";
  await waitForPerson(context, { kind: "security", prompt: summary }, { status: "parked", cause: "approval", reason });
}

export async function askForClarity(context: RunContext, { questions }: Triage, round: number): Promise<void> {
  const key = String(round);
  const body = compose(
    "Before work can start, this needs a little more detail:",
    items(questions, "1."),
    context.run.work.issue !== null &&
      "Anyone can answer here. Work goes on when a maintainer replies or applies the label again.",
  );
  await waitForPerson(
    context,
    { kind: "question", key, prompt: bullets(questions) },
    {
      status: "waiting",
      cause: "question",
      reason: "Waiting for answers to its questions.",
      reply: { key: `questions:${key}`, body },
    },
  );
}

export const needsPlanApproval = ({ settings: { planApproval } }: RunContext, { complexity }: Triage) =>
  planApproval === "always" || (planApproval !== "never" && SIZES.indexOf(complexity) >= SIZES.indexOf(planApproval));

export async function holdPlanIfRequired(context: RunContext, triage: Triage, plan: Plan): Promise<void> {
  if (!needsPlanApproval(context, triage)) return;
  // The setting may have been turned on after this run passed here.
  if (await outputOf(context.run.id, "implementer")) return;
  const doubts = Object.entries({
    Risks: plan.risks,
    Assumptions: plan.assumptions,
    "Open questions": plan.open_questions,
  })
    .filter(([, list]) => list.length > 0)
    .map(([title, list]) => `**${title}**\n\n${items(list)}`);
  await waitForPerson(
    context,
    { kind: "plan", key: fingerprint(plan), prompt: compose(plan.approach, bullets(plan.plan), ...doubts) },
    {
      status: "parked",
      cause: "approval",
      reason: "The plan is waiting for approval.",
      detail: compose(paragraphs(plan.approach), items(plan.plan, "1."), ...doubts),
    },
  );
}

/** A plan that is rejected with a reason is made again with that reason in hand. */
export const answerPlan: AnswerHandler = (wait, answer) => {
  const { verb, by, text } = answer;
  const { runId } = wait;
  if (verb !== "reject" || !text || !runId) return goOnOrStop(wait, answer);
  return {
    async apply() {
      await steerRun(runId, by.principal, `The first plan was rejected: ${text}`);
      await redoFrom(runId, "analyst");
    },
  };
};
