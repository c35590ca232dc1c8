import { and, eq, like, or, sql } from "drizzle-orm";
import { type Run, runs } from "@/db/schema";

/** Slack's ids for direct messages begin with D. */
export const isDirectChannel = (channel: string) => channel.startsWith("D");

/** A turn of a conversation that is one person's: a chat, or a direct message in Slack. */
export const isPrivateTurn = ({ kind, thread }: Pick<Run, "kind" | "thread">) =>
  kind === "session" && (thread.kind === "chat" || (thread.kind === "slack" && isDirectChannel(thread.channel)));

const [kind, channel] = [sql`${runs.thread}->>'kind'`, sql`${runs.thread}->>'channel'`];

/** `isPrivateTurn` for a query. It is never null, so it can be negated for a row that has no run. */
export const privateTurn = () =>
  sql`coalesce(${and(eq(runs.kind, "session"), or(eq(kind, "chat"), and(eq(kind, "slack"), like(channel, "D%"))))}, false)`;
