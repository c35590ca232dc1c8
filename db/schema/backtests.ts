import { pgTable, text } from "drizzle-orm/pg-core";
import { createdAt, record } from "./columns";

/** What `foreman backtest` found on another machine. */
export const backtests = pgTable("backtests", {
  id: text().primaryKey(),
  record: record<unknown>().notNull(),
  savedAt: createdAt(),
});
