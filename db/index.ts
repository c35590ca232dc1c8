import { AsyncLocalStorage } from "node:async_hooks";
import path from "node:path";
import { type SQL, sql } from "drizzle-orm";
import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";

type Database = PgDatabase<PgQueryResultHKT>;

interface Connection {
  database: Database;
  transactions: AsyncLocalStorage<Database>;
  close(): Promise<void>;
}

// Next bundles routes and steps apart, and PGlite must have one instance in the process.
const shared = globalThis as { foremanDatabase?: Connection };

/** Connects and migrates. Without a URL it opens PGlite in `dir`, or in memory. */
export async function openDatabase({ url, dir }: { url?: string; dir?: string }): Promise<void> {
  const migrationsFolder = path.join(process.cwd(), "db", "migrations");
  const opened = await (url ? openPostgres(url, migrationsFolder) : openPglite(dir, migrationsFolder));
  shared.foremanDatabase = { ...opened, transactions: new AsyncLocalStorage() };
}

async function openPglite(dir: string | undefined, migrationsFolder: string) {
  const { PGlite } = await import("@electric-sql/pglite");
  const { drizzle } = await import("drizzle-orm/pglite");
  const { migrate } = await import("drizzle-orm/pglite/migrator");
  const client = await PGlite.create(dir);
  const database = drizzle({ client, casing: "snake_case" });
  await migrate(database, { migrationsFolder });
  return { database, close: () => client.close() };
}

async function openPostgres(connectionString: string, migrationsFolder: string) {
  const { Pool } = await import("pg");
  const { drizzle } = await import("drizzle-orm/node-postgres");
  const { migrate } = await import("drizzle-orm/node-postgres/migrator");
  const pool = new Pool({ connectionString, connectionTimeoutMillis: 10_000 });
  // A broken connection fails its next query. Without listeners it would end the process too.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  const database = drizzle({ client: pool, casing: "snake_case" });
  await database.transaction(async (turn) => {
    await turn.execute(sql`select pg_advisory_xact_lock(hashtext('migrations'))`);
    await migrate(database, { migrationsFolder });
  });
  return { database, close: () => pool.end() };
}

function connection(): Connection {
  if (!shared.foremanDatabase) throw new Error("The database is not open. Start Foreman with `npm start`.");
  return shared.foremanDatabase;
}

export async function closeDatabase(): Promise<void> {
  await shared.foremanDatabase?.close();
  shared.foremanDatabase = undefined;
}

/** The enclosing transaction if there is one, else the database. */
export function db(): Database {
  const { database, transactions } = connection();
  return transactions.getStore() ?? database;
}

/** Runs `work` atomically, joining an enclosing transaction. Keep the network out: PGlite has one connection. */
export function transaction<Result>(work: () => Promise<Result>): Promise<Result> {
  const { database, transactions } = connection();
  return transactions.getStore() ? work() : database.transaction((inner) => transactions.run(inner, work));
}

/** A transaction that no other with the same name overlaps, on any node. */
export function exclusively<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  return transaction(async () => {
    await db().execute(sql`select pg_advisory_xact_lock(hashtext(${name}))`);
    return work();
  });
}

/** Times that nodes compare come from the database's clock, so that theirs may disagree. */
export const now = sql<Date>`now()`;
export const fromNow = (ms: number): SQL<Date> => sql`now() + ${ms}::float8 * interval '1 millisecond'`;
