import { mkdir } from "node:fs/promises";
import path from "node:path";
import { LIMITS } from "@/lib/limits";
import { launch } from "@/lib/process";
import { env } from "@/lib/settings/environment";
import { singleton } from "@/lib/singleton";
import { mask } from "@/lib/text/mask";

const TIMEOUT_MS = 15 * 60_000;
const INHERITED = /^(?:PATH|GIT_SSL_\w+|SSL_CERT_\w+|CURL_CA_BUNDLE|(?:https?|no|all)_proxy)$/i;

const CONFIG = {
  "core.hooksPath": "/dev/null",
  "core.quotePath": "false",
  // Candidates and pinned commits must outlive the branches that they came from.
  "gc.pruneExpire": "never",
  "gc.autoDetach": "false",
  "http.followRedirects": "false",
};

interface GitOptions {
  input?: string;
  config?: Record<string, string>;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

export class GitError extends Error {
  constructor(
    message: string,
    readonly exitCode: unknown,
  ) {
    super(message);
  }
}

/** A bare repository that only this module writes, and in which no repository code ever runs. */
export const mirrorPath = (repo: string) => path.resolve(env().FACTORY_DATA_DIR, "mirrors", `${repo}.git`);

/** Host git, in the repository's mirror and nowhere else, with none of the operator's own configuration. */
export async function gitBytes(repo: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const mirrors = singleton("mirrors", () => new Map<string, Promise<unknown>>());
  const cwd = mirrorPath(repo);
  if (!mirrors.has(cwd)) {
    const created = mkdir(cwd, { recursive: true, mode: 0o700 }).then(() =>
      run(cwd, ["init", "--bare", "--quiet"], {}),
    );
    mirrors.set(cwd, created);
    created.catch(() => mirrors.delete(cwd));
  }
  await mirrors.get(cwd);
  return run(cwd, args, options);
}

export async function git(repo: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(repo, args, options)).toString();
}

/** For the commands whose exit code 1 means "no". */
export function gitSays(repo: string, args: string[]): Promise<boolean> {
  return git(repo, args).then(
    () => true,
    (error) => (error.exitCode === 1 ? false : Promise.reject(error)),
  );
}

async function run(cwd: string, args: string[], options: GitOptions): Promise<Buffer> {
  // Configuration travels in the environment, since arguments are visible to every user of the machine.
  const config = Object.entries({ ...CONFIG, ...options.config });
  const variables = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    ...Object.fromEntries(
      config.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(config.length),
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_DIR: cwd,
    GIT_LITERAL_PATHSPECS: "1",
    GIT_TERMINAL_PROMPT: "0",
    ...options.env,
  };
  options.signal?.throwIfAborted();
  const { finished, kill } = launch({
    argv: ["git", ...args],
    cwd,
    env: variables as Record<string, string>,
    input: options.input,
    maxBytes: LIMITS.repositoryBytes,
    timeoutMs: TIMEOUT_MS,
    // So that git removes its lock files.
    killSignal: "SIGTERM",
  });
  options.signal?.addEventListener("abort", kill);
  const { exitCode, timedOut, isCut, stdout, stderr } = await finished.finally(() =>
    options.signal?.removeEventListener("abort", kill),
  );
  if (isCut)
    throw new GitError(`git ${args[0]}: its output is larger than ${LIMITS.repositoryBytes / 1024 / 1024} MB.`, null);
  if (exitCode === 0) return stdout;
  const said = timedOut ? "timed out" : `${stderr}${args[0] === "push" ? stdout : ""}`.trim() || `exit ${exitCode}`;
  throw new GitError(mask(`git ${args[0]}: ${said}`), exitCode);
}
