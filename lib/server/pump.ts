import { getWorld } from "workflow/runtime";
import { stopRuntimes } from "@/lib/catalog/host/runtimes";
import { releaseAllClaims } from "@/lib/intake/deliveries";
import { makeSweepsDue } from "@/lib/intake/sweep";
import { suspendRuns } from "@/lib/runs/in-flight";
import { expireAllLeases } from "@/lib/runs/queue";
import { type Chore, onWake } from "@/lib/runs/wake";
import { env } from "@/lib/settings/environment";
import { beginTakingWork, keepDoing, stopChores } from "./chores";
import { CHORES } from "./schedule";
import { atShutdown } from "./wind-down";

/** Starts the engine and the chores of a server that stays up. */
export async function startPump(): Promise<void> {
  if (!env().DATABASE_URL) await Promise.all([expireAllLeases(), releaseAllClaims()]);
  await makeSweepsDue();
  atShutdown(stopChores, suspendRuns, stopRuntimes);
  await getWorld().start?.();
  for (const { name, everyMs, work } of CHORES) onWake(name as Chore, keepDoing(name, everyMs, work));
  beginTakingWork();
}
