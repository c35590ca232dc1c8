import { rm } from "node:fs/promises";
import type { RequestListener } from "node:http";
import path from "node:path";
import { closeDatabase, openDatabase } from "@/db";
import { DEMO_MODEL, modelIdFor } from "@/lib/agent/models";
import { signInLink } from "@/lib/auth/link";
import { withDeadline } from "@/lib/deadline";
import { explain } from "@/lib/errors";
import { releaseAllClaims } from "@/lib/intake/deliveries";
import { makeSweepsDue } from "@/lib/intake/sweep";
import { suspendRuns } from "@/lib/runs/in-flight";
import { expireAllLeases } from "@/lib/runs/queue";
import { sandboxes } from "@/lib/sandbox";
import { env, publicUrl } from "@/lib/settings/environment";
import { stopChores } from "./chores";
import { configure, type Practice } from "./configure";
import { listenForEngine, listenPublicly } from "./listeners";

const SHUTDOWN_MS = 10_000;

async function serve(): Promise<void> {
  const practice = await configure();
  const { FACTORY_HOST, PORT, FACTORY_DATA_DIR } = env();
  let handle: RequestListener | undefined;
  const server = await listenPublicly(FACTORY_HOST, PORT, () => handle);
  await openStore();
  await sandboxes().verify();

  const app = Promise.withResolvers<RequestListener>();
  // The database is the truth, and the queue starts new workflows for whatever the old ones left.
  const engineDir = path.join(FACTORY_DATA_DIR, "engine");
  await rm(engineDir, { recursive: true, force: true });
  Object.assign(process.env, {
    WORKFLOW_TARGET_WORLD: "local",
    WORKFLOW_LOCAL_DATA_DIR: engineDir,
    WORKFLOW_LOCAL_BASE_URL: (await listenForEngine(app.promise)).url,
  });
  shutDownOnSignal(() => server.close());

  // Next would load `.env` again, by rules of its own.
  process.env.__NEXT_PROCESSED_ENV = "true";
  const { default: next } = await import("next");
  const nextApp = next({ dev: process.argv.includes("--dev"), hostname: FACTORY_HOST, port: PORT, httpServer: server });
  await nextApp.prepare();
  handle = nextApp.getRequestHandler();
  app.resolve(handle);
  await practice?.seed();
  await greet(practice);
}

async function openStore(): Promise<void> {
  const { DATABASE_URL: url, FACTORY_DATA_DIR } = env();
  await openDatabase({ url, dir: path.join(FACTORY_DATA_DIR, "database") }).catch((error) => {
    const which = url ? "The database at DATABASE_URL" : `The database in ${FACTORY_DATA_DIR}`;
    throw new Error(`${which} cannot be opened: ${explain(error) || error.code}`);
  });
  if (!url) await Promise.all([expireAllLeases(), releaseAllClaims()]);
  await makeSweepsDue();
}

function shutDownOnSignal(stopListening: () => void): void {
  let isStopping = false;
  const shutDown = async () => {
    if (isStopping) return;
    isStopping = true;
    stopListening();
    stopChores();
    const settling = suspendRuns().then(closeDatabase);
    await withDeadline(settling, { ms: SHUTDOWN_MS, what: "Shutting down" }).catch((error) =>
      console.error(explain(error)),
    );
    process.exit(0);
  };
  // `disconnect` says that the launcher is gone.
  for (const event of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"]) process.on(event, shutDown);
  if (process.connected === false) void shutDown();
}

async function greet(practice: Practice | undefined): Promise<void> {
  const { FACTORY_REPO, FACTORY_LABEL } = env();
  const link = await signInLink();
  const lines = [
    practice
      ? `Foreman is in practice mode, on a local copy of ${FACTORY_REPO[0]}. Nothing reaches GitHub.`
      : `Foreman is watching ${FACTORY_REPO.join(", ")} for issues labelled "${FACTORY_LABEL}".`,
    ...(modelIdFor("implementer") === DEMO_MODEL
      ? ["No model is set, so a scripted demo model plays the sample issues."]
      : []),
    "",
    link ? `  Sign in: ${link}` : `  Open ${publicUrl()}`,
  ];
  console.log(`\n${lines.join("\n")}\n`);
}

await serve().catch((error) => {
  console.error(`\nForeman cannot start.\n${explain(error)}\n`);
  process.exit(1);
});
