import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { eq, or, sql } from "drizzle-orm";
import { db } from "@/db";
import { blobs } from "@/db/schema";
import { newId } from "@/lib/ids";
import { env } from "@/lib/settings/environment";

/** Holds what is too large for a row: artifacts, diffs, candidates and checkpoints. Keys are the factory's own. */
export interface Storage {
  put(key: string, content: Uint8Array | string): Promise<void>;
  /** Throws when the key is missing. */
  get(key: string): Promise<Buffer>;
  /** Deletes the key, and every key under it as a folder. */
  delete(key: string): Promise<void>;
}

function folderStorage(root: string): Storage {
  return {
    async put(key, content) {
      const file = path.join(root, key);
      const partial = `${file}.${newId("partial")}`;
      await mkdir(path.dirname(file), { recursive: true });
      await writeFile(partial, content, { flush: true });
      await rename(partial, file);
    },
    get: (key) => readFile(path.join(root, key)),
    delete: (key) => rm(path.join(root, key), { force: true, recursive: true }),
  };
}

const databaseStorage: Storage = {
  async put(key, value) {
    const content = Buffer.from(value);
    await db().insert(blobs).values({ key, content }).onConflictDoUpdate({ target: blobs.key, set: { content } });
  },
  async get(key) {
    const [blob] = await db().select().from(blobs).where(eq(blobs.key, key));
    if (!blob) throw new Error(`${key} is no longer stored.`);
    return Buffer.from(blob.content);
  },
  async delete(key) {
    await db()
      .delete(blobs)
      .where(or(eq(blobs.key, key), sql`starts_with(${blobs.key}, ${`${key}/`})`));
  },
};

/** With Postgres, the database holds everything, so a run can continue on a machine with another disk. */
export function storage(): Storage {
  return env().DATABASE_URL ? databaseStorage : folderStorage(path.join(env().FACTORY_DATA_DIR, "storage"));
}
