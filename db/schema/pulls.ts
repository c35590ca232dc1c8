import { index, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { createdAt, moment, record } from "./columns";
import { ofRun } from "./runs";
import type { CiResult, Endorsement, Proof } from "./vocabulary";

/** The pull requests that the factory opened. Only this table makes one ours; a branch's name does not. */
export const pullRequests = pgTable(
  "pull_requests",
  {
    ...ofRun(),
    number: integer().notNull(),
    url: text().notNull(),
    branch: text().notNull(),
    state: text().$type<"open" | "merged" | "closed">().notNull().default("open"),
    /** The commits that the factory pushed. Any other commit on the branch is a person's. */
    factoryCommits: record<string[]>().notNull(),
    proof: record<Proof>().notNull(),
    endorsement: record<Endorsement>().notNull(),
    ci: record<CiResult>(),
    humanCommits: integer(),
    reviewedAt: moment(),
    openedAt: createdAt(),
    closedAt: moment(),
  },
  (table) => [
    primaryKey({ columns: [table.repo, table.number] }),
    index().on(table.state),
    index().on(table.runId),
    index().on(table.openedAt),
  ],
);

export type PullRequest = typeof pullRequests.$inferSelect;
