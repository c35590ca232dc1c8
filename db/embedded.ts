import { access, constants, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { type Connection, withPreparedStatements } from "./prepared";

/** Room for a new segment of the write-ahead log, which recovery may need. */
const ROOM_BYTES = 16 * 1024 * 1024;
const REOPEN_GAP_MS = 1000;
/**
 * Postgres's codes for a file that it may not or cannot use. PGlite's file system remembers a file that it failed to
 * make as being there, so the same statement would go on failing after the disk was put right.
 */
const FILE_TROUBLE = /^(?:42501|58)/;

/** `query` and `params` mark it as the database's error, which is no verdict on the work that met it. */
function stopped(why: string): Error {
  const message = `The database stopped, and opens again once its disk can be written: ${why}`;
  return Object.assign(new Error(message), { query: "", params: [] });
}

/**
 * Postgres aborts when it cannot write its log, as on a full or read-only disk. PGlite swallows that, and the next
 * query then spins for ever and takes the whole process with it. This one fails that query instead.
 */
async function openGuarded(dataDir: string | undefined) {
  const state: { fault?: string } = {};
  const onAbort = () => {
    state.fault ??= "It aborted.";
  };
  const noteFatal = (error: Error & { severity?: string; code?: string }) => {
    const isFatal = error.severity === "PANIC" || error.severity === "FATAL";
    if (isFatal || FILE_TROUBLE.test(error.code ?? "")) state.fault = error.message;
    throw error;
  };
  class Guarded extends PGlite {
    override execProtocolRawSync(message: Uint8Array) {
      if (state.fault) throw stopped(state.fault);
      return super.execProtocolRawSync(message);
    }

    override execProtocolStream(...request: Parameters<PGlite["execProtocolStream"]>) {
      return super.execProtocolStream(...request).catch(noteFatal);
    }
  }
  const guard = {
    name: "guard",
    setup: async (_: unknown, given: object) => ({ emscriptenOpts: { ...given, onAbort } }),
  };
  const client = new Guarded({ dataDir, extensions: { guard } });
  await client.waitReady;
  return { client: withPreparedStatements(client), state };
}

async function requireWritable(dir: string): Promise<void> {
  const trial = path.join(dir, "trial");
  await access(path.join(dir, "global", "pg_control"), constants.W_OK);
  await writeFile(trial, Buffer.alloc(ROOM_BYTES)).finally(() => rm(trial, { force: true }));
}

/** After an abort it is opened again, and recovers as from any crash. */
export async function openEmbedded(dir: string | undefined) {
  let open = await openGuarded(dir);
  let reopening: Promise<void> | undefined;

  async function reopen(): Promise<void> {
    try {
      if (dir) await requireWritable(dir);
      open = await openGuarded(dir);
      reopening = undefined;
    } catch (error) {
      setTimeout(() => (reopening = undefined), REOPEN_GAP_MS).unref();
      throw stopped((error as Error).message);
    }
  }

  async function use<Result>(work: (client: Connection) => Promise<Result>): Promise<Result> {
    if (open.state.fault) {
      reopening ??= reopen();
      await reopening;
    }
    return work(open.client);
  }

  const facade: Connection = {
    query: (...request) => use((client) => client.query(...request)),
    transaction: (work) => use((client) => client.transaction(work)),
    close: async () => (open.state.fault ? undefined : open.client.close()),
  };
  return facade as PGlite;
}
