import type { WorkItem } from "@/db/schema";
import { objectionToArtifact } from "@/lib/agent/artifacts";
import { compose } from "@/lib/base/text/compose";
import type { RunContext } from "@/lib/engine/runs/context";
import { stage } from "@/lib/engine/runs/stages";
import type { Checkout } from "@/lib/setup/checkout";
import { analyst, type Plan } from "@/stations/analyst";
import { withSandbox } from "./desk";
import type { Footing } from "./job";
import { runStation } from "./station";
import { openWorkspace } from "./workspace/open";
import { recipeSection } from "./workspace/recipe";
import { withSpareWorkspace } from "./workspace/spare";

export interface Inquiry {
  work: WorkItem;
  /** What earlier stations found, as part of a brief. */
  known: string;
  isQuestion: boolean;
  round?: number;
  /** What the implementer will check out, if one follows at once. */
  next?: Checkout;
}

export function analyse(
  context: RunContext,
  { base, baseBranch }: Pick<Footing, "base" | "baseBranch">,
  { work, known, isQuestion, round = 0, next }: Inquiry,
): Promise<Plan> {
  const brief = async () => compose(known, await recipeSection(context, base));

  const objection = async ({ acceptance_criteria, artifact_id }: Plan) => {
    if (!isQuestion && acceptance_criteria.length === 0) return "Give at least one acceptance criterion.";
    return objectionToArtifact(context.run.repo, artifact_id);
  };

  const open = () => openWorkspace(context, { base, commit: base, branch: baseBranch });
  return stage(context, "analyst", round, (current) =>
    withSandbox(context, current, open, (sandbox) => {
      const plan = () => runStation(context, current, analyst, { sandbox, subject: { work, base }, brief, objection });
      return next ? withSpareWorkspace(context, next, plan) : plan();
    }),
  );
}
