import { newId } from "@/lib/ids";
import { shell } from "./exec";
import type { SandboxProvider } from "./types";

/** Runs the programs that stations need in a new sandbox, and throws what they said if that fails. */
export async function probe(provider: SandboxProvider): Promise<void> {
  const name = newId("probe");
  const sandbox = await provider.create(name);
  const probing = shell(sandbox, "git --version && rg --version", { timeoutMs: 30_000 });
  const { exitCode, output } = await probing.finally(() => provider.delete(name));
  if (exitCode !== 0) throw new Error(output.trim());
}
