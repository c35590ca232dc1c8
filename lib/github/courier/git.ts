import { outputOf } from "@/lib/base/git/command";
import { backends } from "@/lib/base/settings/backends";
import { env } from "@/lib/base/settings/environment";
import type { GitCall } from "./call";
import { inSandbox } from "./in-sandbox";
import { onHost } from "./on-host";

const COURIERS = { host: onHost, sandbox: inSandbox };

const CONFIG = {
  // Candidates and pinned commits must outlive the branches that they came from.
  "gc.pruneExpire": "never",
  "gc.autoDetach": "false",
  // As one pack, a fetch arrives whole or not at all. Loose, one that broke off would leave a commit without its files.
  "fetch.unpackLimit": "1",
  "http.followRedirects": "false",
  // A remote that has gone silent. GitHub keeps the line busy while it packs a large repository.
  "http.lowSpeedLimit": "1",
  "http.lowSpeedTime": "60",
};

type CallOptions = Omit<GitCall, "args">;

/** Runs git in the repository's mirror, which only the courier writes. */
export async function gitBytes(repo: string, args: string[], options: CallOptions = {}): Promise<Buffer> {
  const call = { ...options, args, config: { ...CONFIG, ...options.config } };
  return outputOf(args, await COURIERS[backends(env()).courier](repo, call));
}

export async function git(repo: string, args: string[], options?: CallOptions): Promise<string> {
  return (await gitBytes(repo, args, options)).toString();
}
