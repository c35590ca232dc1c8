import { z } from "zod";
import type { Run } from "@/db/schema";
import { identity } from "@/lib/github/credentials";
import { workItemFor } from "@/lib/github/issues";
import { isOwnComment } from "@/lib/github/marker";
import { permissionOf } from "@/lib/github/permission";
import { createFollowUp } from "@/lib/pulls/follow";
import { findPull } from "@/lib/pulls/store";
import { answerRun } from "@/lib/runs/control";
import { issueSubject, liveRunOf } from "@/lib/runs/create";
import { hasOpenQuestion } from "@/lib/runs/holds";
import { afterMention } from "@/lib/text/mention";
import { type Arrival, actOnce, type Disposition, deferred, dispatched, ignored } from "../disposition";
import { outsiderWhoEdited } from "./labelling";
import * as payloads from "./payloads";

const commented = z.object({ issue: payloads.issue, comment: payloads.comment, sender: payloads.account });
type Commented = z.infer<typeof commented>;

const ASKS_FOR_MERGE = /^(?:please\s+)?(?:rebase\b|(?:resolve|fix)\s+(?:\w+\s+){0,2}conflicts?\b)/i;

export const commentKey = (id: number) => `comment:${id}`;

export async function onComment(arrival: Arrival): Promise<Disposition> {
  const { repo } = arrival;
  const event = commented.parse(arrival.payload);
  const { issue, comment, sender } = event;
  if (payloads.isBot(sender)) return ignored(`${sender.login} is a bot, and bots start nothing.`);
  if (await isOwnComment(repo, comment)) return ignored("This is Foreman's own comment.");
  const said = afterMention(comment.body ?? "", (await identity(repo)).mention);
  const live = await liveRunOf(repo, issueSubject(issue.number));
  const asking = live && (await hasOpenQuestion(live.id)) ? live : undefined;
  if (said === null && !asking)
    return ignored("It does not mention Foreman, and no run here is waiting for an answer.");
  const permission = await permissionOf(repo, sender.login);
  if (permission === "none") return ignored(`${sender.login} needs triage permission or more to direct Foreman.`);
  if (asking) return answer(arrival, event, asking);

  const pull = await findPull({ repo, number: issue.number });
  if (!pull || permission !== "write" || !ASKS_FOR_MERGE.test(said ?? ""))
    return ignored("It asks for nothing that Foreman does.");
  return actOnce(arrival, commentKey(comment.id), async () => {
    const run = await createFollowUp(pull, {
      kind: "conflict",
      source: "review",
      principal: payloads.principalOf(sender),
      trust: "trusted",
    });
    return run
      ? dispatched(`${sender.login} asked for the base to be merged in.`, run.id)
      : deferred("Waiting for the run that is at work on this pull request.");
  });
}

async function answer(arrival: Arrival, { issue, comment, sender }: Commented, run: Run): Promise<Disposition> {
  const { repo } = arrival;
  const asOf = comment.updated_at ?? arrival.receivedAt.toISOString();
  const current = await workItemFor(repo, issue, asOf);
  const isAltered = arrival.source === "sweep" && (await outsiderWhoEdited(repo, issue.number, asOf));
  const work = { ...run.work, ...(isAltered ? { comments: current.comments } : current) };
  return actOnce(arrival, commentKey(comment.id), async () => {
    if (!(await hasOpenQuestion(run.id))) return ignored("The question has already been answered.", run.id);
    await answerRun(run.id, payloads.principalOf(sender), work);
    return dispatched(`${sender.login} replied, so the run goes on.`, run.id);
  });
}
