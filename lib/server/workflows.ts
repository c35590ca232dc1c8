import { sleep } from "workflow";

/** A workflow replays all of its steps each time it wakes, so it soon hands on to a new one. */
const TICKS = 100;
const AFTER_FAILURE_MS = 60_000;

export async function keepTime(ticket: string): Promise<void> {
  "use workflow";
  for (let ticks = 1; ticks <= TICKS; ticks++) {
    const waitMs = await tickStep(ticket).catch(() => AFTER_FAILURE_MS);
    if (waitMs === null) return;
    await sleep(waitMs);
  }
  await handOnStep(ticket);
}

async function tickStep(ticket: string): Promise<number | null> {
  "use step";
  return (await import("./clock")).tick(ticket);
}

async function handOnStep(ticket: string): Promise<void> {
  "use step";
  await (await import("./clock")).windClock({ replaces: ticket });
}

/** For the doctor: shows that the engine takes a workflow through a step. */
export async function echo(word: string): Promise<string> {
  "use workflow";
  return echoStep(word);
}

async function echoStep(word: string): Promise<string> {
  "use step";
  return word;
}
