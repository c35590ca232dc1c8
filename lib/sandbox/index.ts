import path from "node:path";
import { env } from "@/lib/settings/environment";
import { singleton } from "@/lib/singleton";
import { createLocalSandboxes } from "./local";
import type { SandboxProvider } from "./types";

export function sandboxes(): SandboxProvider {
  const { FACTORY_DATA_DIR, FACTORY_SANDBOX_TOOLS: tools } = env();
  return singleton("sandboxes", () =>
    createLocalSandboxes({ root: path.resolve(FACTORY_DATA_DIR, "sandboxes"), tools }),
  );
}

/** A sandbox's name starts with the id of its run. */
export const runOfSandbox = (name: string) => name.split("-")[0] ?? "";

export async function releaseSandboxes(runId: string): Promise<void> {
  const names = (await sandboxes().list()).filter((name) => runOfSandbox(name) === runId);
  await Promise.all(names.map((name) => sandboxes().delete(name)));
}
