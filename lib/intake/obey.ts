import type { Wait } from "@/db/schema";
import { isRefusal, Refusal } from "@/lib/base/errors";
import { bullets, compose } from "@/lib/base/text/compose";
import { defuseLine } from "@/lib/base/text/defuse";
import { decideFor } from "@/lib/engine/calls/gate";
import { findCall } from "@/lib/engine/calls/transitions";
import { resumeRun, stopRun } from "@/lib/engine/runs/control";
import { liveRunsOn, recentRunsOn } from "@/lib/engine/runs/create";
import { nameOf } from "@/lib/engine/runs/principal";
import { hasBegunToDeliver } from "@/lib/engine/runs/too-late";
import { answerWait } from "@/lib/engine/waits/answer";
import { describeWait, statusWordOf } from "@/lib/engine/waits/kinds";
import { findWait, waitsOn } from "@/lib/engine/waits/store";
import { redeemLinkCode } from "@/lib/github/people";
import { waysToAnswer } from "@/lib/line/threads/waiting";
import type { Command } from "./commands";
import type { Message } from "./message";

/** Another service's clock gives whole seconds, and is not quite ours. */
const CLOCK_SLACK_MS = 3000;

export interface Obeyed {
  /** For the delivery's record. */
  did: string;
  runId?: string | null;
  /** Set when no run will answer for itself. */
  reply?: string;
}

/** Carries out a command. Null means that it has nothing to act on, so it was only talk. A refusal is thrown. */
export function obey(repo: string, message: Message, command: Command): Promise<Obeyed | null> {
  switch (command.verb) {
    case "stop":
      return stop(repo, message);
    case "continue":
      return resume(repo, message);
    case "link":
      return link(message, command.code);
    default:
      return decide(repo, message, command);
  }
}

export async function mayDirect(repo: string, { principal, trust }: Message, tool: string): Promise<boolean> {
  return (await decideFor({ repo, runId: null, principal, trust }, tool, {})).kind === "run";
}

async function stop(repo: string, message: Message): Promise<Obeyed> {
  if (!(await mayDirect(repo, message, "stop_line")))
    throw new Refusal("forbidden", "The policy does not let you stop a run.");
  const live = await liveRunsOn(repo, message.thread);
  const speaker = live.findLast(({ kind }) => kind !== "session") ?? live.at(-1);
  if (!speaker) return { did: "asked to stop, and nothing was running", reply: "Nothing is running here." };
  for (const { id } of live) {
    await stopRun(id, message.principal, `Stopped by ${message.name}.`, { quietly: id !== speaker.id }).catch(
      // One that has just ended by itself must not keep the others from being stopped.
      (error) => (id !== speaker.id && isRefusal(error)) || Promise.reject(error),
    );
  }
  if (await hasBegunToDeliver(speaker)) {
    const reply = "That came too late: the change was already being delivered. Close its pull request to discard it.";
    return { did: "asked to stop, too late", runId: speaker.id, reply };
  }
  // The line reports on GitHub by editing its comment, which notifies nobody.
  const isEdit = message.thread.kind === "github" && speaker.kind !== "session";
  const reply = isEdit ? "Stopped. The work so far is kept, and `continue` goes on from it." : undefined;
  return { did: "stopped the run", runId: speaker.id, reply };
}

async function resume(repo: string, message: Message): Promise<Obeyed | null> {
  const recent = await recentRunsOn(repo, message.thread, 20);
  const isHalted = (run?: { status: string }) => run?.status === "stopped" || run?.status === "failed";
  const line = recent.find(({ kind }) => kind !== "session");
  if (line?.stopRequest && !line.endedAt) throw new StillStopping();
  // A stopped conversation needs no resuming: the orchestrator reads "continue" with all that came before.
  if (!line || !isHalted(line) || !(await mayDirect(repo, message, "steer_line"))) return null;
  // It may have been stopped while it waited on questions, which people have since answered on the thread.
  const work = line.work.issue !== null && message.thread.kind === "github" ? await message.work() : undefined;
  await resumeRun(line.id, message.principal, { work: work?.issue === line.work.issue ? work : undefined });
  return { did: "resumed the run", runId: line.id };
}

export class StillStopping extends Error {}

async function link({ thread, principal }: Message, code: string): Promise<Obeyed | null> {
  if (thread.kind !== "linear") return null;
  const person = await redeemLinkCode(principal, code);
  if (!person)
    throw new Refusal(
      "invalid",
      "That code is wrong, used or over ten minutes old. Get another on the Preferences page.",
    );
  return { did: "linked their account", reply: `Your Linear account is now linked to ${nameOf(person)}.` };
}

async function decide(repo: string, message: Message, { verb, ids, reason }: Extract<Command, { ids: string[] }>) {
  // Nobody approves what was asked for after they wrote.
  const seen = (await waitsOn(repo, message.thread)).filter(
    ({ createdAt }) => createdAt.getTime() <= message.at.getTime() + CLOCK_SLACK_MS,
  );
  if (ids.length === 0 && seen.length === 0) {
    if (reason) return null;
    throw new Refusal("not_found", "Nothing is waiting for approval here.");
  }
  // Every id is found before any is answered, so a mistake in one changes nothing.
  const items: Wait[] = [];
  for (const id of ids.length > 0 ? ids : [""]) items.push(await onlyOne(repo, message, seen, id));
  for (const item of items) await answerWait(item, { verb, by: message, text: reason });
  const answered = items.map(({ id }) => id).join(", ");
  const reply = verb === "hold" ? `On hold: \`${answered}\`. It can still be approved or rejected.` : undefined;
  return { did: `answered ${answered} with ${verb}`, runId: items[0]?.runId, reply };
}

async function onlyOne(repo: string, { thread }: Message, seen: Wait[], id: string): Promise<Wait> {
  const named = seen.filter((item) => item.id.startsWith(id));
  if (named.length > 1) {
    const list = bullets(named.map((other) => `\`${other.id}\`: ${defuseLine(describeWait(other))}`));
    const ways = await waysToAnswer(repo, thread);
    throw new Refusal("invalid", compose("More than one thing is waiting, so name which.", list, ways?.text));
  }
  if (named[0]) return named[0];
  const past = await findWait(id);
  throw new Refusal(
    "not_found",
    `\`${id}\` is not waiting here${past?.repo === repo ? `: it is ${(await findCall(id))?.status ?? statusWordOf(past)}` : ""}.`,
  );
}
