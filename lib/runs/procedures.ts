import type { RunKind } from "@/db/schema";
import { makeCall } from "@/lib/catalog/tool-run";
import { followUp } from "@/lib/line/follow-up";
import { line } from "@/lib/line/line";
import { converse } from "@/lib/orchestrator/converse";
import { summarise } from "@/lib/pulls/summary";
import { digest } from "@/lib/schedules/digest";
import type { Outcome, RunContext } from "./context";

/** What each kind of run does. A procedure is called again from its start whenever its run continues. */
export const PROCEDURES: Record<RunKind, (context: RunContext) => Promise<Outcome>> = {
  line,
  ci_fix: followUp,
  revision: followUp,
  conflict: followUp,
  summary: summarise,
  session: converse,
  tool: makeCall,
  digest,
};
