import { existsSync, globSync, lstatSync, readlinkSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import type { Allowance } from "./caps";
import { findProgram, isInside } from "./host-access";
import { FOLDERS, type Folders, fetchedToolchains, type HostAccess, type Jail, type JailedCommand } from "./jail";
import { trustProxy } from "./network";

/** The same in every sandbox, so that what setup built, such as a virtualenv, works in each copy. */
const INSIDE: Folders = { repo: "/workspace/repo", scratch: "/workspace/scratch", home: "/home/foreman", tmp: "/tmp" };

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
/** A system-wide npmrc or pip.conf is kept here, and can hold a token. */
const SETTINGS = ["/usr/etc", "/usr/local/etc"];
// Not the whole of /etc: where Foreman runs as root, the sandbox's user owns its secrets.
const inEtc = (...names: string[]) => names.map((name) => `/etc/${name}`);
const ETC_TO_START = inEtc(
  ...["alternatives", "ld.so.cache", "localtime", "os-release", "ssl/openssl.cnf", "maven/m2.conf", "maven/logging"],
  ...globSync("java*", { cwd: "/etc" }),
);
const ETC_TO_WORK = inEtc(
  ...["protocols", "services", "mime.types", "fonts", "chromium.d"],
  ...["ssl/certs", "ca-certificates", "pki/tls/certs", "pki/ca-trust"],
);

const OWN_ETC = {
  passwd: `foreman:x:1000:1000:Foreman:${INSIDE.home}:/bin/bash\n`,
  group: "foreman:x:1000:\n",
  hosts: "127.0.0.1 localhost sandbox\n",
};

const PROXY_SOCKET = "/run/proxy.sock";
const PROXY_PORT = 3128;
// The relay's is the first socket here. /proc/net/tcp would name it, but reading that walks the whole machine's table.
const START_RELAY = `(socat TCP4-LISTEN:${PROXY_PORT},bind=127.0.0.1,fork,backlog=4096 UNIX-CONNECT:${PROXY_SOCKET} &) </dev/null &>/dev/null
for ((wait = 0; wait < 500; wait++)); do [[ $(</proc/net/sockstat) == *"TCP: inuse "[1-9]* ]] && break; sleep 0.002; done`;

const TOOLCHAINS = "/workspace/toolchains";
const OWN = "/etc/foreman";

/**
 * The kernel's own limits, behind the caps that are watched: they hold between two looks. The one on processes is
 * set higher, so that the watcher sees the cap passed and names it. Short of memory, the kernel kills these first.
 */
const hardLimits = ({ processes, diskBytes }: Allowance) =>
  `{ ulimit -c 0; ulimit -u ${2 * processes}; ulimit -f ${diskBytes / 1024}; echo 1000 > /proc/self/oom_score_adj; } 2>/dev/null`;

/**
 * The network is sandbox-runtime's proxy. The mounts are ours: its own start from the host's root and take
 * away, at the host's paths, and these start from nothing and add.
 */
export async function linuxJail(access: HostAccess, root: string, allowance: Allowance): Promise<Jail> {
  // Each process has its own authority, and several can share `root`. This folder goes when the proxy does.
  const own = path.join(path.dirname(SandboxManager.getMitmCA()?.trustBundlePath ?? ""), "trust");
  const trust = await trustProxy(own, OWN);
  for (const [name, content] of Object.entries(OWN_ETC)) await writeFile(path.join(own, name), content);

  const isSystem = (file: string) => SYSTEM.some((folder) => isInside(file, folder));
  const hidden = [...access.hidden, ...SETTINGS].filter((folder) => isSystem(folder) && existsSync(folder));
  const isShown = (file: string) => isSystem(file) && !hidden.some((folder) => isInside(file, folder));
  const system = [
    ...SYSTEM.filter(existsSync).flatMap((folder) =>
      lstatSync(folder).isSymbolicLink() ? ["--symlink", readlinkSync(folder), folder] : ["--ro-bind", folder, folder],
    ),
    ...hidden.flatMap((folder) => ["--tmpfs", folder]),
  ];
  const isMissing = (file: string) =>
    !isShown(file) && ![...ETC_TO_START, ...ETC_TO_WORK].some((folder) => isInside(file, folder));
  // Each mount costs time, and more the more there are. The factory's own commands build nothing and reach nothing.
  function mountsFor({ kind, toolchains }: JailedCommand): string[] {
    if (kind === "file") return [];
    const tools = access.readable(toolchains).filter(isMissing);
    const wanted =
      kind === "online" ? [...tools, ...ETC_TO_WORK] : tools.filter((file) => path.basename(file) !== "include");
    return [
      ...[...ETC_TO_START, ...wanted].flatMap((file) => ["--ro-bind-try", file, file]),
      ...["--ro-bind", own, OWN],
      ...Object.keys(OWN_ETC).flatMap((name) => ["--symlink", `${OWN}/${name}`, `/etc/${name}`]),
    ];
  }

  return {
    inside: () => INSIDE,
    toolchains: TOOLCHAINS,
    async wrap(onHost, command) {
      const { argv, env, kind, writesToolchains } = command;
      const start = [hardLimits(allowance), kind === "online" ? START_RELAY : "", 'exec "$@" 2>&1'].join("\n");
      const proxy = `http://srt:${SandboxManager.getProxyAuthToken()}@127.0.0.1:${PROXY_PORT}`;
      const proxyEnv = {
        ...Object.fromEntries(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map((name) => [name, proxy])),
        NO_PROXY: "localhost,127.0.0.1,::1",
        no_proxy: "localhost,127.0.0.1,::1",
        GIT_CONFIG_PARAMETERS: "'http.proxyAuthMethod=basic'",
      };
      const bwrap = [
        findProgram("bwrap") ?? "bwrap",
        // With a process namespace of its own, nothing that a command starts can outlive it, or Foreman.
        ...["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
        ...["--uid", "1000", "--gid", "1000", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"],
        // Files in memory belong to no process, so the memory cap would not see them.
        ...["--size", String(Math.floor(allowance.memoryBytes / 4)), "--tmpfs", "/dev/shm"],
        ...system,
        // Each is mounted by itself, so a command cannot swap one for a link that the host would follow.
        ...FOLDERS.flatMap((name) => ["--bind", onHost[name], INSIDE[name]]),
        ...mountsFor(command),
        ...[writesToolchains ? "--bind" : "--ro-bind", fetchedToolchains(root), TOOLCHAINS],
        ...(kind === "online" ? ["--bind", SandboxManager.getLinuxHttpSocketPath() ?? "", PROXY_SOCKET] : []),
        ...["/", "/dev", ...hidden].flatMap((folder) => ["--remount-ro", folder]),
        ...["--chdir", INSIDE.repo],
        // Set by bubblewrap and not in its own environment, where a value such as LD_PRELOAD would act on the host.
        ...Object.entries({ ...env, ...trust(env), ...proxyEnv }).flatMap((entry) => ["--setenv", ...entry]),
        "--",
        // With -p it reads no BASH_ENV, which the sandbox can write, before it has set the limits.
        ...(kind === "file" ? [] : ["bash", "-pc", start, "bash"]),
      ];
      return { argv: [...bwrap, ...argv], env: {}, cwd: "/" };
    },
  };
}

/** The proxy's bridge on the host, made to die with Foreman even when that is killed outright. */
export async function mortalSocat(root: string): Promise<string> {
  const file = path.join(root, "socat");
  await writeFile(file, '#!/bin/sh\nexec bwrap --dev-bind / / --die-with-parent socat "$@"\n', { mode: 0o700 });
  return file;
}
