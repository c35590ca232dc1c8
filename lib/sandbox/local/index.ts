import { existsSync } from "node:fs";
import { mkdir, readdir, rename, stat, utimes } from "node:fs/promises";
import path from "node:path";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { explain } from "@/lib/base/errors";
import { newId } from "@/lib/base/ids";
import { LIMITS } from "@/lib/base/limits";
import { launch } from "@/lib/base/process";
import { retrying } from "@/lib/base/retry";
import { probe } from "../probe";
import type { SandboxProvider } from "../types";
import { LocalSandbox } from "./box";
import { allowanceOf, type SandboxCaps } from "./caps";
import { findHostAccess } from "./host-access";
import { FOLDERS, type Folders, fetchedToolchains } from "./jail";
import { linuxJail, mortalSocat } from "./linux";
import { macosJail } from "./macos";
import { networkConfig } from "./network";

async function run(program: string, args: string[]): Promise<void> {
  const limits = { timeoutMs: LIMITS.checkMs, maxBytes: 1024 };
  const { exitCode, stderr } = await launch({
    argv: [program, ...args],
    env: { PATH: process.env.PATH ?? "" },
    cwd: "/",
    ...limits,
  }).finished;
  if (exitCode !== 0) throw new Error(String(stderr).trim().slice(0, 1000));
}

const HOW_TO_FIX = `Foreman never runs repository code outside a sandbox. It needs Linux or macOS (on Windows, WSL 2).
On Linux, install bubblewrap, socat and ripgrep, and allow unprivileged user namespaces:
  Ubuntu 24.04 and later: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
  Docker: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`;

interface Options {
  root: string;
  /** More folders that they may read. */
  tools?: string[];
  caps?: SandboxCaps;
}

/** Sandboxes as folders under `root`, confined by the operating system. */
export function createLocalSandboxes({ root, tools = [], caps = {} }: Options): SandboxProvider {
  const allowance = allowanceOf(caps);
  const open = new Map<string, LocalSandbox>();
  const at = (kind: "live" | "snapshots", name = "") => {
    if (!/^[\w-]*$/.test(name)) throw new Error(`${name} is not a name for a sandbox or a snapshot.`);
    return path.join(root, kind, name);
  };

  let starting: ReturnType<typeof start> | undefined;
  const ready = () => {
    starting ??= start();
    return starting;
  };
  async function start() {
    for (const folder of [at("live"), at("snapshots"), fetchedToolchains(root)])
      await mkdir(folder, { recursive: true, mode: 0o700 });
    const access = await findHostAccess({ tools, hidden: [path.dirname(root)] });
    const socatPath = process.platform === "linux" ? await mortalSocat(root) : undefined;
    const config = { ...networkConfig([], access), socatPath };
    // It gives `which` one second to find each program, and on a busy machine calls one that is there missing.
    await retrying(() => SandboxManager.initialize(config), { attempts: 3, delayFor: () => 500 });
    return {
      access,
      jail: process.platform === "darwin" ? macosJail(access, root) : await linuxJail(access, root, allowance),
    };
  }

  async function attach(name: string, toolchains?: string[]): Promise<LocalSandbox> {
    const { jail, access } = await ready();
    const folders = Object.fromEntries(FOLDERS.map((part) => [part, path.join(at("live", name), part)])) as Folders;
    const sandbox =
      open.get(name) ??
      new LocalSandbox(name, folders, jail, access.env, allowance, (key) => snapshot(name, key), toolchains);
    open.set(name, sandbox);
    return sandbox;
  }

  async function snapshot(name: string, key: string): Promise<void> {
    await open.get(name)?.close();
    await remove(path.join(at("live", name), "tmp"));
    if (!existsSync(at("snapshots", key))) await rename(at("live", name), at("snapshots", key));
    await provider.delete(name);
  }

  const provider: SandboxProvider = {
    async create(name, { snapshot: key, toolchains } = {}) {
      await ready();
      await provider.delete(name);
      if (key) {
        await utimes(at("snapshots", key), new Date(), new Date());
        // Copy-on-write where the disk has it, and never hard links: no writable file is shared.
        const cheaply = process.platform === "darwin" ? "-c" : "--reflink=auto";
        await run("cp", ["-a", cheaply, at("snapshots", key), at("live", name)]);
      }
      for (const part of FOLDERS) await mkdir(path.join(at("live", name), part), { recursive: true });
      return attach(name, toolchains);
    },
    get: async (name) => (existsSync(at("live", name)) ? attach(name) : null),
    async delete(name) {
      await open.get(name)?.close();
      open.delete(name);
      await remove(at("live", name));
    },
    list: () => ready().then(() => readdir(at("live"))),
    hostToolchains: async () => (await ready()).access.toolchains,
    hasSnapshot: async (key) => existsSync(at("snapshots", key)),
    async pruneSnapshots(keep) {
      const keys = await readdir(at("snapshots"));
      const used = await Promise.all(
        keys.map(async (key) => ({ key, ms: (await stat(at("snapshots", key))).mtimeMs })),
      );
      for (const { key } of used.sort((a, b) => b.ms - a.ms).slice(keep)) {
        // Moved first, so that a crash cannot leave half a snapshot to be copied.
        const doomed = at("live", newId("pruned"));
        await rename(at("snapshots", key), doomed);
        await remove(doomed);
      }
    },
    async allowHosts(hosts) {
      const { access } = await ready();
      SandboxManager.updateConfig(networkConfig(hosts, access));
    },
    verify: () =>
      probe(provider).catch((error) => {
        throw new Error(`The sandbox cannot start: ${explain(error)}\n${HOW_TO_FIX}`);
      }),
  };
  return provider;
}

async function remove(folder: string): Promise<void> {
  if (!existsSync(folder)) return;
  const removal = () => run("rm", ["-rf", folder]);
  // Some tools, such as Go, leave folders that their owner cannot write.
  await removal().catch(() => run("chmod", ["-R", "u+rwX", folder]).then(removal));
}
