import { rm, statfs, writeFile } from "node:fs/promises";
import path from "node:path";
import { explain } from "./errors";
import { newId } from "./ids";
import { Outage } from "./outage";
import { RunFailure } from "./run-failure";
import { env } from "./settings/environment";

/** More than a page of the database, so that a disk with a few bytes left counts as full. */
const TRIAL = Buffer.alloc(64 * 1024);
/** As much as the embedded database needs to open. With less, work would only begin and fail again. */
const ROOM_BYTES = 16 * 1024 * 1024;
const FULL = "no space left on device";

/** What failed has often been deleted since, which makes room. A repository's own commands may print anything. */
const ranOutOfRoom = (error: unknown) => !(error instanceof RunFailure) && explain(error).toLowerCase().includes(FULL);

/**
 * Writes to the data folder, since nothing else tells of a full disk, a quota and a read-only mount alike.
 * `failure` is the error that made the caller ask, if one did.
 */
export async function diskOutage(failure: unknown = ""): Promise<Outage | null> {
  const { VERCEL, FACTORY_DATA_DIR: folder } = env();
  if (VERCEL) return null;
  const file = path.join(/* turbopackIgnore: true */ folder, `.${newId("trial")}`);
  try {
    await writeFile(file, TRIAL).finally(() => rm(file, { force: true }));
    // Some network mounts give no size at all.
    const { blocks, bavail, bsize } = await statfs(folder);
    if ((blocks > 0 && bavail * bsize < ROOM_BYTES) || ranOutOfRoom(failure)) throw new Error(FULL);
    return null;
  } catch (cause) {
    const [problem] = explain(cause).split(",");
    return new Outage("storage", "down", `The data folder cannot be written (${problem}).`, { cause });
  }
}
