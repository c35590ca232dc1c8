import { bigint, pgTable, text } from "drizzle-orm/pg-core";
import { createdAt } from "./columns";

/** Vercel names a snapshot itself, so this says which one each key has. */
export const snapshots = pgTable("snapshots", {
  key: text().primaryKey(),
  snapshotId: text().notNull(),
  usedAt: createdAt(),
});

/** Where no process stays up, a sleeping workflow does the chores. The one row says which, and when it next wakes. */
export const clock = pgTable("clock", {
  name: text().primaryKey(),
  ticket: text().notNull(),
  /** When the deployment that it runs on was built. */
  builtAt: bigint({ mode: "number" }).notNull(),
  dueAt: createdAt(),
});
