import type { Ticket } from "./queue";

/**
 * All that the engine knows. It sees tickets only, and this code has no reason to change between releases,
 * which is what would fail a workflow in flight.
 */
export async function driveRun(first: Ticket): Promise<void> {
  "use workflow";
  let ticket: Ticket | null = first;
  while (ticket) ticket = await step(ticket);
}

async function step(ticket: Ticket): Promise<Ticket | null> {
  "use step";
  const { advance } = await import("./drive");
  const { DATABASE_URL, VERCEL } = (await import("@/lib/settings/environment")).env();
  let next = await advance(ticket);
  // In a cluster the next step could fall to another node, far from the run's sandbox, and nothing limits this one.
  while (next && DATABASE_URL && !VERCEL) next = await advance(next);
  return next;
}
