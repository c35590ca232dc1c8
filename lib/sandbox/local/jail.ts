import path from "node:path";

export const fetchedToolchains = (root: string) => path.join(root, "toolchains");

export const FOLDERS = ["repo", "scratch", "home", "tmp"] as const;
export type Folders = Record<(typeof FOLDERS)[number], string>;

/** What of the host a sandbox may use. */
export interface HostAccess {
  /** Folders and files that are readable, beyond the system's own, for a command that needs these toolchains. */
  readable(toolchains?: string[]): string[];
  /** The `bin` folders of its toolchains. */
  toolchains: string[];
  /** Folders that stay out of reach even where they lie inside a system folder. */
  hidden: string[];
  env: Record<string, string>;
  /** Files of the authorities that the operator trusts. */
  certificates: string[];
  /** The operator's package mirrors. */
  mirrorHosts: string[];
}

export interface JailedCommand {
  argv: string[];
  env: Record<string, string>;
  /** `file` only moves one in or out. Its output and its errors stay apart. */
  kind: "file" | "offline" | "online";
  /** The kinds of the host's that it may use. Without this, all. */
  toolchains?: string[];
  writesToolchains?: boolean;
}

/** How one operating system confines a command. */
export interface Jail {
  /** Where a command sees the sandbox's folders. */
  inside(onHost: Folders): Folders;
  /** Where it sees the fetched toolchains. */
  toolchains: string;
  /** What to start on the host. Killing its process group ends the command. */
  wrap(onHost: Folders, command: JailedCommand): Promise<{ argv: string[]; env: Record<string, string>; cwd: string }>;
}
