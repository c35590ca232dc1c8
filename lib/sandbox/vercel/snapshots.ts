import { desc, eq } from "drizzle-orm";
import { db, now } from "@/db";
import { snapshots } from "@/db/schema";
import { access, inTime, sdk, unlessGone } from "./api";
import type { Session } from "./sdk";

/** Bounds what one costs that a crash left unrecorded. */
export const SNAPSHOT_MS = 14 * 24 * 60 * 60_000;
const SOON_MS = 60 * 60_000;

const find = async (snapshotId: string) => unlessGone(sdk().Snapshot.get({ snapshotId, ...access() }));

export async function saveSnapshot(session: Session, key: string): Promise<void> {
  const snapshot = await session.snapshot({ expiration: SNAPSHOT_MS, ...inTime() });
  const { snapshotId } = snapshot;
  const [first] = await db().insert(snapshots).values({ key, snapshotId }).onConflictDoNothing().returning();
  if (!first) await snapshot.delete(inTime());
}

/** One that has expired or been deleted at Vercel is forgotten, so that it is made again. */
export async function hasSnapshot(key: string): Promise<boolean> {
  const [row] = await db().select().from(snapshots).where(eq(snapshots.key, key));
  if (!row) return false;
  const snapshot = await find(row.snapshotId);
  const lastsMs = (snapshot?.expiresAt?.getTime() ?? Number.POSITIVE_INFINITY) - Date.now();
  if (snapshot?.status === "created" && lastsMs > SOON_MS) return true;
  await db().delete(snapshots).where(eq(snapshots.snapshotId, row.snapshotId));
  return false;
}

export async function sourceFor(key: string) {
  const [row] = await db().update(snapshots).set({ usedAt: now }).where(eq(snapshots.key, key)).returning();
  if (!row) throw new Error(`There is no snapshot ${key}.`);
  return { type: "snapshot", snapshotId: row.snapshotId } as const;
}

export async function pruneSnapshots(keep: number): Promise<void> {
  const rows = await db().select().from(snapshots).orderBy(desc(snapshots.usedAt));
  for (const { snapshotId } of rows.slice(keep)) {
    const snapshot = await find(snapshotId);
    if (snapshot?.status === "created") await unlessGone(snapshot.delete(inTime()));
    await db().delete(snapshots).where(eq(snapshots.snapshotId, snapshotId));
  }
}
