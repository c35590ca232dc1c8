import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { exclusively } from "@/db";
import { postgresPool } from "@/db/drivers";
import { env } from "@/lib/settings/environment";

/** A run holds a worker for as long as it works, in any of the queue's three lanes. Idle workers poll the database. */
const workers = () => Math.max(20, 3 * env().FACTORY_RUNS_AT_ONCE + 4);

/** Chooses the Workflow SDK's world, which calls the app at `url`. */
export async function prepareEngine(url: string): Promise<void> {
  const { DATABASE_URL, FACTORY_DATA_DIR } = env();
  process.env.WORKFLOW_LOCAL_BASE_URL = url;
  if (DATABASE_URL) return postgresWorld(DATABASE_URL);
  // The database is the truth, and the queue starts new workflows for whatever the old ones left.
  const folder = path.join(FACTORY_DATA_DIR, "engine");
  await rm(folder, { recursive: true, force: true });
  Object.assign(process.env, { WORKFLOW_TARGET_WORLD: "local", WORKFLOW_LOCAL_DATA_DIR: folder });
}

/**
 * A dead node's jobs stay locked for hours. Nothing waits for them: its runs get new workflows as their leases lapse.
 * The workers hear a signal themselves, and take no job after it.
 */
async function postgresWorld(connectionString: string): Promise<void> {
  const setUp = ["node_modules/@workflow/world-postgres/bin/setup.js"];
  const options = { env: { ...process.env, WORKFLOW_POSTGRES_URL: connectionString } };
  await exclusively("migrations", () => promisify(execFile)(process.execPath, setUp, options));
  const [{ createWorld }, { setWorld }] = await Promise.all([
    import("@workflow/world-postgres"),
    import("workflow/runtime"),
  ]);
  // The second silences the workers, whose log is neither JSON nor masked, and prints whole connections.
  Object.assign(process.env, { WORKFLOW_TARGET_WORLD: "@workflow/world-postgres", WORKFLOW_JSON_MODE: "1" });
  const world = createWorld({ pool: await postgresPool(connectionString), queueConcurrency: workers() });
  setWorld(world);
}
