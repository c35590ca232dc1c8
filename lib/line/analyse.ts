import { checksFor } from "@/lib/proof/prove";
import { readArtifact } from "@/lib/runs/artifacts";
import type { RunContext } from "@/lib/runs/context";
import { stage } from "@/lib/runs/stages";
import { openWorkspace } from "@/lib/workspace/open";
import { analyst, type Plan } from "@/stations/analyst";
import type { Triage } from "@/stations/classifier";
import { bullets, compose, section, standingOrders, workSection } from "./brief";
import { withSandbox } from "./desk";
import type { Footing } from "./job";
import { runStation } from "./station";

export function analyse(context: RunContext, triage: Triage, { base, baseBranch }: Footing): Promise<Plan> {
  const brief = async () =>
    compose(
      await standingOrders(context, base),
      workSection(context.run.work),
      `It was classified as: ${triage.type}, ${triage.complexity}. ${triage.summary}`,
      await checksSection(context, base),
    );

  const objection = async ({ acceptance_criteria, artifact_id }: Plan) => {
    if (triage.type !== "question" && acceptance_criteria.length === 0)
      return "Give at least one acceptance criterion.";
    const isMissing = artifact_id && !(await readArtifact(context.run.repo, artifact_id));
    return isMissing ? "artifact_id must be an id that save_artifact returned, or null." : null;
  };

  const open = () => openWorkspace(context, { base, commit: base, branch: baseBranch });
  return stage(context, "analyst", 0, (current) =>
    withSandbox(context, current, open, (sandbox) =>
      runStation(context, current, analyst, { sandbox, brief, objection }),
    ),
  );
}

export async function checksSection(context: RunContext, base: string): Promise<string> {
  const { servicesCommand } = context.settings;
  const checks = (await checksFor(context, base)).map(({ command }) => command);
  const services =
    servicesCommand && `Tests that need services must follow this, in the same command: ${servicesCommand}`;
  return section(
    "checks",
    compose(checks.length > 0 ? bullets(checks) : "The repository names no check command.", services),
  );
}
