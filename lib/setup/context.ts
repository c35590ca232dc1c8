import { withDeadline } from "@/lib/base/deadline";
import { newId } from "@/lib/base/ids";
import { type ShellOptions, shell } from "@/lib/sandbox/exec";
import type { CommandResult, Sandbox, SandboxProvider } from "@/lib/sandbox/types";
import type { Source } from "./links";
import type { Recipe } from "./recipe";

/** All that set-up and proof need from whoever calls them, be it a run or `foreman prove`. */
export interface SetupContext extends Source {
  /** Names the repository. Only contexts with the same name share snapshots. */
  name: string;
  sandboxes: SandboxProvider;
  /** Starts the name of every sandbox, so that its owner can find those that are left. It holds no hyphen. */
  owner: string;
  signal: AbortSignal;
  /** For one command of the recipe. */
  timeoutMs: number;
  /** Says what is starting, in a few words for a person. */
  progress(text: string): void | Promise<void>;
  /** Hears of each submodule that stays empty, as "name: why". Without it, `progress` does. */
  leftOut?(item: string): Promise<void>;
  steps: Steps;
  /** Whose commits a checkout makes. */
  author?: { name: string; email: string };
}

/**
 * On Vercel a command can outlast the function that started it. The next function then comes the same way, and these
 * let it skip what is done and wait for what still runs.
 */
export interface Steps {
  /** Does `work` unless an earlier step did. Its result must survive JSON, and a key should name its sandbox. */
  once<Result>(key: string, work: () => Promise<Result>): Promise<Result>;
  sandboxOnce(key: string, open: () => Promise<Sandbox>): Promise<Sandbox>;
  /** A shell command that may outlast the step. Call it inside `once`. */
  longShell(sandbox: Sandbox, script: string, options: ShellOptions): Promise<CommandResult>;
  /** Whether this error only ends the step. The sandboxes must then stay, since a command still runs in one. */
  isHandover(error: unknown): boolean;
}

/** For a process that lasts as long as its work. */
export const inOneStep = (signal: AbortSignal): Steps => ({
  once: (_, work) => work(),
  sandboxOnce: (_, open) => open(),
  longShell: (sandbox, script, options) => shell(sandbox, script, { ...options, signal }),
  isHandover: () => false,
});

export function createSandbox(
  { sandboxes, owner, timeoutMs, signal }: SetupContext,
  recipe: Recipe,
  snapshot?: string,
): Promise<Sandbox> {
  const creating = sandboxes
    .hostToolchains()
    .then((bins) => sandboxes.create(`${owner}-${newId("box")}`, { snapshot, toolchains: usedBy(recipe, bins) }));
  return withDeadline(creating, { ms: timeoutMs, what: "Starting a sandbox", signal });
}

/** The kinds of toolchain. Undefined for a recipe that names none, or has a path that may lead to one, as `/opt/…`. */
function usedBy(recipe: Recipe, hostBins: string[]): string[] | undefined {
  const text = JSON.stringify(recipe);
  if (recipe.toolchains.length === 0 || hostBins.some((bin) => text.includes(`/${bin.split("/")[1]}/`))) return;
  // Poetry runs on Python.
  return recipe.toolchains.map(({ name }) => (name === "poetry" ? "python" : name));
}

/** Deletes the sandbox if `work` fails. */
export async function orDelete<Result>(context: SetupContext, sandbox: Sandbox, work: () => Promise<Result>) {
  try {
    return await work();
  } catch (error) {
    if (!context.steps.isHandover(error)) await context.sandboxes.delete(sandbox.name);
    throw error;
  }
}
