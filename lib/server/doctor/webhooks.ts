import { and, desc, eq, inArray, max, or } from "drizzle-orm";
import { db } from "@/db";
import { deliveries } from "@/db/schema";
import { env, publicUrl } from "@/lib/base/settings/environment";
import { github, orNull } from "@/lib/github/client";
import { identity } from "@/lib/github/credentials";
import { GITHUB_EVENTS } from "@/lib/intake/github";
import { webhookSecrets } from "@/lib/intake/github/webhook";
import { type Finding, off, ok, warn } from "./check";

/** Any one of these tells Foreman to look at a commit's checks. */
const CI_EVENTS = ["check_suite", "check_run", "workflow_run"];

const missingFrom = (events: string[]) =>
  GITHUB_EVENTS.filter(
    (event) => !(CI_EVENTS.includes(event) ? CI_EVENTS : [event]).some((one) => events.includes(one)),
  );

/** The events that Foreman's App subscribes to, where it is one and GitHub tells. */
async function subscriptions(): Promise<string[] | undefined> {
  const [repo = ""] = env().FACTORY_REPO;
  const { login, isApp } = await identity(repo);
  if (!isApp) return undefined;
  return (await orNull(github(repo).rest.apps.getBySlug({ app_slug: login.replace(/\[bot\]$/, "") })))?.events;
}

export async function receivesWebhooks(): Promise<Finding> {
  const { GITHUB_CONNECTOR, FACTORY_SWEEP_SECONDS } = env();
  const meanwhile = `Foreman looks for work every ${FACTORY_SWEEP_SECONDS} s.`;
  if (!GITHUB_CONNECTOR && (await webhookSecrets()).length === 0) return off(`No webhook secret is set. ${meanwhile}`);
  const arrived = await db()
    .select({ event: deliveries.event, at: max(deliveries.receivedAt) })
    .from(deliveries)
    .where(inArray(deliveries.source, ["github", "connect"]))
    .groupBy(deliveries.event);
  const subscribed = (await subscriptions().catch(() => undefined)) ?? [];
  const missing = missingFrom([...subscribed, ...arrived.map(({ event }) => event)]).join(", ");
  const place = GITHUB_CONNECTOR ? "the GitHub connector in Vercel" : "the webhook";
  const advice = missing && `Nothing shows that ${place} subscribes to these events, so see that it does: ${missing}. `;
  if (arrived.length === 0)
    return warn(`None has arrived at ${publicUrl()}/api/webhooks/github yet. ${advice}${meanwhile}`);
  const last = new Date(Math.max(...arrived.map(({ at }) => Number(at))));
  const seen = `A delivery last arrived on ${last.toUTCString()}.`;
  return missing ? warn(`${seen} ${advice}${meanwhile}`) : ok(seen);
}

/** Why nothing seems to come from a service: none of its webhooks has arrived, or the last one was refused. */
export async function webhookProblem(service: "linear" | "slack"): Promise<string | null> {
  const [last] = await db()
    .select({ source: deliveries.source, reason: deliveries.reason })
    .from(deliveries)
    .where(
      or(
        eq(deliveries.source, service),
        and(eq(deliveries.source, "refused"), eq(deliveries.event, `${service} webhook`)),
      ),
    )
    .orderBy(desc(deliveries.receivedAt))
    .limit(1);
  if (last) return last.source === service ? null : `Its last webhook was refused: ${last.reason}`;
  return `Nothing has arrived at ${publicUrl()}/api/webhooks/${service} yet. Mention Foreman there, and if it does not answer, check that address.`;
}
