import { index, pgTable, text } from "drizzle-orm/pg-core";
import { createdAt, moment, position, prose } from "./columns";

/** A note that a run would like in the brain. Only a person puts it there. */
export const suggestions = pgTable(
  "suggestions",
  {
    id: text().primaryKey(),
    position: position(),
    repo: text().notNull(),
    runId: text().notNull(),
    source: text().$type<"run" | "review">().notNull(),
    text: prose().notNull(),
    status: text().$type<"open" | "accepted" | "dismissed">().notNull().default("open"),
    heldBy: text(),
    decidedBy: text(),
    decidedAt: moment(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.status)],
);

/** A Linear user who has shown that they are also someone who signs in here. */
export const identities = pgTable("identities", {
  alias: text().primaryKey(),
  person: text().notNull(),
  createdAt: createdAt(),
});

export const linkCodes = pgTable("link_codes", {
  person: text().primaryKey(),
  code: text().notNull().unique(),
  expiresAt: moment().notNull(),
});

export type Suggestion = typeof suggestions.$inferSelect;
