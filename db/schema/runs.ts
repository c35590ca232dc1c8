import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  doublePrecision,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
} from "drizzle-orm/pg-core";
import { createdAt, moment, position, prose, record } from "./columns";
import type { Cause, Proof, RunKind, RunSource, RunStatus, Thread, Trust, WorkItem } from "./vocabulary";

export const runs = pgTable(
  "runs",
  {
    id: text().primaryKey(),
    position: position(),
    repo: text().notNull(),
    kind: text().$type<RunKind>().notNull(),
    source: text().$type<RunSource>().notNull(),
    principal: text().notNull(),
    trust: text().$type<Trust>().notNull(),
    thread: record<Thread>().notNull(),
    /** The thread as one word, which the runs and the conversation on it share. */
    threadKey: text(),
    /** What the run has to itself while it is live, such as `issue:12` or `pull:13`. */
    subject: text(),
    parentId: text(),
    title: prose().notNull(),
    work: record<WorkItem>().notNull(),

    status: text().$type<RunStatus>().notNull().default("queued"),
    cause: text().$type<Cause>(),
    reason: prose(),
    /** The stage that it is at, or ended at. */
    stage: text(),
    /** 0 is critical and 3 is low. Null until triage, which takes no place among the runs at work. */
    priority: integer(),
    branch: text(),
    pullRequestUrl: text(),
    proof: record<Proof>(),
    costUsd: doublePrecision().notNull().default(0),
    unpricedTokens: bigint({ mode: "number" }).notNull().default(0),
    /** How many run budgets it may spend. A person grants each one after the first. */
    budgets: integer().notNull().default(1),

    lease: text(),
    leaseExpiresAt: moment(),
    recoveries: integer().notNull().default(0),
    stopRequest: prose(),
    stoppedBy: text(),
    /** Another run that was stopped with it tells the requester. */
    stopsQuietly: boolean().notNull().default(false),
    /** Something that it may be about to wait for has already arrived. */
    nudged: boolean().notNull().default(false),
    lastEvent: integer().notNull().default(0),

    createdAt: createdAt(),
    startedAt: moment(),
    resumedAt: moment(),
    updatedAt: createdAt(),
    endedAt: moment(),
  },
  (table) => [
    uniqueIndex("runs_one_live_per_subject")
      .on(table.repo, table.subject)
      .where(sql`${table.status} in ('queued', 'running', 'parked', 'waiting')`),
    index().on(table.position),
    index().on(table.status, table.position),
    index().on(table.repo, table.subject),
    index().on(table.parentId),
    index("runs_that_failed").on(table.endedAt).where(sql`${table.status} = 'failed'`),
    index("runs_of_schedules").on(table.principal, table.position).where(sql`${table.source} = 'schedule'`),
    index().on(table.threadKey, table.position),
  ],
);

export const ofRun = () => ({
  runId: text()
    .notNull()
    .references(() => runs.id, { onDelete: "cascade" }),
  repo: text().notNull(),
});

/** One try at one step of a run. A finished stage is never done again, which is what makes a run resumable. */
export const stages = pgTable(
  "stages",
  {
    id: text().primaryKey(),
    position: position(),
    ...ofRun(),
    name: text().notNull(),
    round: integer().notNull(),
    status: text().$type<"running" | "done" | "failed" | "superseded">().notNull().default("running"),
    output: record<unknown>(),
    /** What an unfinished stage needs in order to go on, such as its last save point. */
    state: record<Record<string, unknown>>().notNull().default({}),
    /** What it has done since it was last stored, left for the next engine step. See `once`. */
    notes: json().$type<Record<string, { value?: unknown }>>(),
    error: prose(),
    model: text(),
    /** The text of the turn that is streaming now. */
    draft: prose(),
    /** The last direction that is in this stage's transcript. */
    heardThrough: bigint({ mode: "number" }).notNull().default(0),
    activeMs: integer().notNull().default(0),
    costUsd: doublePrecision().notNull().default(0),
    tokens: bigint({ mode: "number" }).notNull().default(0),
    startedAt: createdAt(),
    endedAt: moment(),
  },
  (table) => [
    uniqueIndex("stages_one_current")
      .on(table.runId, table.name, table.round)
      .where(sql`${table.status} in ('running', 'done')`),
    index().on(table.runId),
  ],
);

/** Append-only, and `json` because signed reasoning and prompt caches depend on the exact bytes. */
export const transcriptEntries = pgTable(
  "transcript_entries",
  {
    ...ofRun(),
    /** A stage's id, or a session's, whose transcript many stages write in turn. */
    transcriptId: text().notNull(),
    stageId: text().notNull(),
    seq: integer().notNull(),
    entry: json().notNull(),
  },
  (table) => [primaryKey({ columns: [table.transcriptId, table.seq] }), index().on(table.runId)],
);

/** What a run's page shows, already masked. `seq` has no gaps, so a reader can catch up exactly. */
export const events = pgTable(
  "events",
  {
    ...ofRun(),
    seq: integer().notNull(),
    event: record<unknown>().notNull(),
    createdAt: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.runId, table.seq] })],
);

/** What people tell a run while it works. */
export const directions = pgTable(
  "directions",
  {
    position: position().primaryKey(),
    ...ofRun(),
    principal: text().notNull(),
    text: prose().notNull(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.runId)],
);

/** One row for each model call. */
export const spend = pgTable(
  "spend",
  {
    position: position().primaryKey(),
    ...ofRun(),
    kind: text().$type<RunKind>().notNull(),
    model: text().notNull(),
    inputTokens: integer().notNull(),
    cachedTokens: integer().notNull(),
    outputTokens: integer().notNull(),
    costUsd: doublePrecision().notNull(),
    priced: boolean().notNull(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.createdAt), index().on(table.runId)],
);

export const artifacts = pgTable(
  "artifacts",
  {
    id: text().primaryKey(),
    ...ofRun(),
    kind: text().$type<"research-notes" | "analysis" | "given">().notNull(),
    title: prose().notNull(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.runId)],
);

export type Run = typeof runs.$inferSelect;
export type Stage = typeof stages.$inferSelect;
