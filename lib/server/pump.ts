import { eq } from "drizzle-orm";
import { start } from "workflow/api";
import { getWorld } from "workflow/runtime";
import { db } from "@/db";
import { runs } from "@/db/schema";
import { decideDueDeliveries } from "@/lib/intake/deliveries";
import { sweepDueRepositories } from "@/lib/intake/sweep";
import { announceNews } from "@/lib/notify";
import { admitRuns } from "@/lib/runs/queue";
import { onWake } from "@/lib/runs/wake";
import { driveRun } from "@/lib/runs/workflow";
import { runOfSandbox, sandboxes } from "@/lib/sandbox";
import { keepDoing } from "./chores";

/** Starts everything that Foreman does unasked. Each chore reads its work from the database, so none is lost with a process. */
export async function startPump(): Promise<void> {
  await getWorld().start?.();
  await removeStraySandboxes();
  onWake("deliveries", keepDoing("deliveries", 1000, decideDueDeliveries));
  onWake("queue", keepDoing("queue", 1000, startAdmittedRuns));
  keepDoing("sweep", 1000, sweepDueRepositories);
  keepDoing("notifications", 2000, announceNews);
  keepDoing("sandboxes", 5 * 60_000, removeStraySandboxes);
}

async function startAdmittedRuns(): Promise<void> {
  await Promise.all((await admitRuns()).map((ticket) => start(driveRun, [ticket])));
}

async function removeStraySandboxes(): Promise<void> {
  // Listed first: a sandbox made after the query would look like a stray.
  const names = await sandboxes().list();
  const working = await db().select({ id: runs.id }).from(runs).where(eq(runs.status, "running"));
  for (const name of names) {
    if (!working.some(({ id }) => id === runOfSandbox(name))) await sandboxes().delete(name);
  }
}
