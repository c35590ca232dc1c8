import { db } from "@/db";
import { blobs } from "@/db/schema";
import { fingerprint } from "@/lib/ids";
import { databaseStorage } from "@/lib/storage/database";

const KEY = "install/secret-fingerprint";

/**
 * A node that made up a secret of its own could read none of the others' stored credentials, cookies or comments.
 * One that was given its secret sets the standard, so that an operator can change it.
 */
export async function requireSameSecret(secret: string, { isGenerated }: { isGenerated: boolean }): Promise<void> {
  const own = Buffer.from(fingerprint(secret));
  if (!isGenerated) return databaseStorage.put(KEY, own);
  await db().insert(blobs).values({ key: KEY, content: own }).onConflictDoNothing();
  if (own.equals(await databaseStorage.get(KEY))) return;
  throw new Error(
    "FACTORY_SECRET is required, and must be the same on every node of one database. If the first node was not given one, it is the file `secret` in that node's data folder.",
  );
}
