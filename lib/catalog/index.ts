import { findConnectionTool } from "@/lib/connections/tools";
import { GITHUB_TOOLS } from "@/lib/github/tools";
import { MEMORY_TOOLS } from "@/lib/memory/tools";
import { ROOT_TOOLS } from "@/lib/orchestrator/tools/root";
import { WORK_TOOLS } from "@/lib/orchestrator/tools/work";
import { TEAM_PREFIX } from "./team/file";
import { teamTools } from "./team/tools";
import type { CatalogTool } from "./tool";

/** The orchestrator has all of these. A new one names its `policy`, or has a row in `lib/policy/table.ts`. */
export const builtInTools = (): CatalogTool[] => [...GITHUB_TOOLS, ...MEMORY_TOOLS, ...WORK_TOOLS, ...ROOT_TOOLS];

export async function findTool(repo: string, name: string): Promise<CatalogTool | undefined> {
  if (name.startsWith(TEAM_PREFIX)) return (await teamTools(repo, { fresh: true })).find((tool) => tool.name === name);
  return (
    builtInTools().find((tool) => tool.name.toLowerCase() === name.toLowerCase()) ??
    (await findConnectionTool(repo, name))
  );
}
