import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { fetchedToolchains, type HostAccess, type Jail } from "./jail";

const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/dev", "/System", "/Library/Developer", "/Applications/Xcode.app", "/opt/homebrew"],
  ...["/private/etc/ssl", "/private/etc/hosts", "/private/var/select", "/private/var/db/timezone"],
];

const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** Seatbelt, through sandbox-runtime. It has no mounts, so a command sees its folders at the host's paths. */
export function macosJail(access: HostAccess, root: string): Jail {
  const toolchains = fetchedToolchains(root);
  return {
    toolchains,
    inside: (onHost) => onHost,
    async wrap(onHost, { argv, env, kind, toolchains: named, writesToolchains }) {
      const own = Object.values(onHost);
      const words = ["env", ...Object.entries(env).map((entry) => entry.join("=")), ...argv];
      const wrapped = await SandboxManager.wrapWithSandboxArgv(
        `${words.map(quote).join(" ")}${kind === "file" ? "" : " 2>&1"}`,
        "bash",
        {
          filesystem: {
            denyRead: ["/", ...access.hidden],
            allowRead: [...SYSTEM, ...access.readable(named), toolchains, ...own],
            allowWrite: writesToolchains ? [...own, toolchains] : own,
            denyWrite: [],
            allowGitConfig: true,
          },
        },
      );
      // The environment that comes back with it is the host's, secrets included.
      return { argv: wrapped.argv, env: { PATH: "/usr/bin:/bin" }, cwd: onHost.repo };
    },
  };
}
