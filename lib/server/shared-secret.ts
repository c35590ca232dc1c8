import { db } from "@/db";
import { blobs } from "@/db/schema";
import { fingerprint } from "@/lib/ids";
import { databaseStorage } from "@/lib/storage/database";

const KEY = "install/generated-secret-fingerprint";

/** A node that made up a secret of its own could read none of the others' stored credentials, cookies or comments. */
export async function requireSameSecret(generated: string): Promise<void> {
  const own = Buffer.from(fingerprint(generated));
  await db().insert(blobs).values({ key: KEY, content: own }).onConflictDoNothing();
  if (own.equals(await databaseStorage.get(KEY))) return;
  throw new Error(
    "FACTORY_SECRET is required, and must be the same on every node of one database. The first node generated its own: it is the file `secret` in that node's data folder.",
  );
}
