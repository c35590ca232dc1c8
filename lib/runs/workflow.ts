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
  return advance(ticket);
}
