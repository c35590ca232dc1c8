import { bigserial, customType, timestamp } from "drizzle-orm/pg-core";

// Postgres refuses NUL and unpaired surrogates, and command output and issue text can hold both.
const storable = (value: string) => value.toWellFormed().replaceAll("\0", "\uFFFD");

/** Text that came from outside. */
export const prose = customType<{ data: string }>({ dataType: () => "text", toDriver: storable });

/** Queryable JSON. Use `json` instead where the value must come back exactly as it went in. */
export const record = <Shape>() =>
  customType<{ data: Shape; driverData: string }>({
    dataType: () => "jsonb",
    toDriver: (value) => JSON.stringify(value, (_, item) => (typeof item === "string" ? storable(item) : item)),
  })();

export const moment = () => timestamp({ withTimezone: true });
export const createdAt = () => moment().notNull().defaultNow();

/** Insertion order, which lists use as their cursor. */
export const position = () => bigserial({ mode: "number" }).notNull();
