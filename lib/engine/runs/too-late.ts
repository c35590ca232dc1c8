// A stop or a direction always wins until the intent to deliver is stored. After that it is too late, and its sender is told.
import { and, eq, inArray, isNotNull, isNull, or, type SQL } from "drizzle-orm";
import { db } from "@/db";
import { calls, type Run } from "@/db/schema";
import type { Outcome } from "./context";
import { unheardDirections } from "./directions";
import { nameOf } from "./principal";

export const DELIVER_STAGE = "delivery";
export const MAY_HAVE_DELIVERED =
  " It had begun to deliver the change, which may have reached GitHub. Resume the run to finish that.";

/** The write that people will see: the draft, or a push to a draft that is open. */
async function hasFinalWrite({ id, kind }: Pick<Run, "id" | "kind">, that: SQL | undefined): Promise<boolean> {
  const tool = kind === "line" ? "line__openDraft" : "line__pushBranch";
  return (await db().$count(calls, and(eq(calls.runId, id), eq(calls.tool, tool), that))) > 0;
}

export const hasBegunToDeliver = (run: Pick<Run, "id" | "kind">) =>
  hasFinalWrite(run, inArray(calls.status, ["running", "succeeded"]));

/** A request that an outage cut short may have arrived all the same. */
const mayHaveArrived = or(eq(calls.status, "succeeded"), and(isNotNull(calls.startedAt), isNull(calls.endedAt)));

/** What to add to the reason of a run that someone asked to stop or to change when it was past that. */
export async function whatCameTooLate(run: Run, { status }: Outcome): Promise<string> {
  if (status === "stopped" && (await hasFinalWrite(run, mayHaveArrived))) return MAY_HAVE_DELIVERED;
  if (status !== "delivered" && status !== "finished") return "";
  const senders = [...new Set((await unheardDirections(run.id)).map(({ principal }) => nameOf(principal)))];
  const stop = run.stopRequest && " The stop came too late: the work was already done.";
  const remedy = status === "delivered" ? "Say it again on the pull request." : "Ask again to have it read.";
  const direction =
    senders.length > 0 && ` The message from ${senders.join(" and ")} came too late, and no station read it. ${remedy}`;
  return (stop || "") + (direction || "");
}
