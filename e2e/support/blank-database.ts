import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { cp, mkdir, mkdtemp, rename } from "node:fs/promises";
import path from "node:path";

const CACHE = path.resolve("node_modules/.cache");
const { version } = JSON.parse(readFileSync("node_modules/@electric-sql/pglite/package.json", "utf8"));
const migrations = createHash("sha256").update(readFileSync("db/migrations/meta/_journal.json")).digest("hex");
const BLANK = path.join(CACHE, `foreman-database-${version}-${migrations.slice(0, 12)}`);

/** Vitest's global set-up. Making a PGlite database takes seconds and copying one does not, so tests copy this one. */
export async function setup() {
  if (existsSync(BLANK)) return;
  const { closeDatabase, openDatabase } = await import("@/db");
  await mkdir(CACHE, { recursive: true });
  const dir = await mkdtemp(`${BLANK}-`);
  await openDatabase({ dir });
  await closeDatabase();
  await rename(dir, BLANK);
}

export const copyBlankDatabase = (dir) => cp(BLANK, dir, { recursive: true });
