import { getWorld } from "workflow/runtime";
import { type Chore, onWake } from "@/lib/runs/wake";
import { beginTakingWork, keepDoing } from "./chores";
import { CHORES } from "./schedule";

/** Starts the engine and the chores of a server that stays up. */
export async function startPump(): Promise<void> {
  await getWorld().start?.();
  for (const { name, everyMs, work } of CHORES) onWake(name as Chore, keepDoing(name, everyMs, work));
  beginTakingWork();
}
