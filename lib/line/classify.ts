import type { WorkItem } from "@/db/schema";
import { env } from "@/lib/base/settings/environment";
import { bullets, compose, section } from "@/lib/base/text/compose";
import { readableTitle } from "@/lib/base/text/readable";
import { together } from "@/lib/base/together";
import { readPolicy } from "@/lib/engine/calls/policy";
import { isReservedLabel } from "@/lib/engine/policy/decide";
import { fenced, type RunContext } from "@/lib/engine/runs/context";
import { stage, updateStage } from "@/lib/engine/runs/stages";
import { tryWrite } from "@/lib/engine/runs/write";
import { allPages, github, orNull } from "@/lib/github/client";
import { mirror } from "@/lib/github/courier/mirror";
import { fetchBranch } from "@/lib/github/courier/remote";
import { addLabels } from "@/lib/github/effects";
import { classifier, type Triage } from "@/stations/classifier";
import { usualBaseBranch } from "./footing";
import { runStation } from "./station";

const MAX_LABELS = 200;
const MAX_ISSUES = 100;

/** The lists that the classifier chooses from. */
type Choices = {
  labels: { name: string; description: string }[];
  issues: { number: number; title: string }[];
};

/** `round` counts the times that the run has asked for clarification. */
export function classify(context: RunContext, round: number, work = context.run.work): Promise<Triage> {
  return stage(context, "classifier", round, async (current) => {
    const [state, base] = await together([current.state.labels ? null : choicesFor(context, work), tipOfBase(context)]);
    if (state) await fenced(context, () => updateStage(current, { state }));
    const { labels, issues } = current.state as Choices;
    const triage = await runStation(context, current, classifier, {
      subject: { work, base },
      brief: async () =>
        compose(
          section(
            "labels",
            bullets(labels.map(({ name, description }) => (description ? `${name}: ${description}` : name))),
          ),
          section("open_issues", bullets(issues.map(({ number, title }) => `#${number} ${title}`))),
        ),
      objection: ({ duplicate_of }) =>
        duplicate_of === null || issues.some(({ number }) => number === duplicate_of)
          ? null
          : "duplicate_of must be one of the open issues that you were given, or null.",
    });
    // GitHub would create a label that it does not know.
    const wanted = triage.labels.map((label) => label.toLowerCase());
    return { ...triage, labels: labels.map(({ name }) => name).filter((name) => wanted.includes(name.toLowerCase())) };
  });
}

/** The run fetches its base later, after the queue. Asking for the branch is far quicker than a fetch of nothing. */
async function tipOfBase(context: RunContext): Promise<string> {
  const { repo } = context.run;
  const { rest, at } = github(repo);
  const branch = await usualBaseBranch(context);
  const tip = (await orNull(rest.repos.getBranch({ ...at, branch })))?.commit.sha;
  return tip && (await mirror(repo).hasCommit(tip)) ? tip : fetchBranch(repo, branch, context.signal);
}

async function choicesFor({ run }: RunContext, work: WorkItem): Promise<Choices> {
  const { rest, at } = github(run.repo);
  const [{ policy }, labels, issues] = await Promise.all([
    readPolicy(),
    allPages(rest.issues.listLabelsForRepo, at, MAX_LABELS),
    allPages(rest.issues.listForRepo, { ...at, state: "open" }, MAX_ISSUES),
  ]);
  return {
    labels: labels
      .filter(({ name }) => !isReservedLabel(policy, env().FACTORY_LABEL, name))
      .map(({ name, description }) => ({ name, description: readableTitle(description ?? "") })),
    // Only an older issue can be the original, or two twins would each stand down for the other.
    issues: issues
      .filter(({ number, pull_request }) => !pull_request && number < (work.issue ?? 0))
      .map(({ number, title }) => ({ number, title: readableTitle(title) })),
  };
}

export async function applyLabels(context: RunContext, { labels }: Triage): Promise<void> {
  const { issue } = context.run.work;
  if (issue && labels.length > 0) await tryWrite(context, addLabels, { number: issue, labels }, `labels:${labels}`);
}
