/**
 * The sandbox boundary, shaped after Vercel Sandbox: sandboxes and snapshots are addressed by name,
 * files cross as bytes, and commands are detached. No caller may assume a shared disk.
 */
export interface SandboxProvider {
  /**
   * Starts an empty sandbox, or a private copy of a snapshot. A sandbox of the same name is deleted first.
   * Given `toolchains`, such as "python", it need not be able to read the host's others.
   */
  create(name: string, options?: { snapshot?: string; toolchains?: string[] }): Promise<Sandbox>;
  get(name: string): Promise<Sandbox | null>;
  /** Ends its processes and removes its files. Deleting a missing sandbox succeeds. */
  delete(name: string): Promise<void>;
  list(): Promise<string[]>;
  /** The `bin` folders of the toolchains that a sandbox can be given, besides those on its PATH. */
  hostToolchains(): Promise<string[]>;
  hasSnapshot(key: string): Promise<boolean>;
  /** Removes all but the most recently used snapshots. */
  pruneSnapshots(keep: number): Promise<void>;
  /** Sets the hosts that every sandbox may reach. `*.example.com` covers subdomains. Registries may only be read. */
  allowHosts(hosts: string[]): Promise<void>;
  /** Runs a real command, and throws an error that says how to fix it when sandboxes cannot start here. */
  verify(): Promise<void>;
}

export interface Sandbox {
  readonly name: string;
  /** Where commands start and relative paths resolve. Empty in a new sandbox; the checkout goes here. */
  readonly cwd: string;
  /** A folder outside `cwd` for the factory's own files, such as bundles and long output. */
  readonly scratch: string;
  /** Where fetched toolchains go. Local sandboxes share it, so it is read-only unless a command `writesToolchains`. */
  readonly toolchains: string;
  start(spec: CommandSpec): Promise<Command>;
  /** Finds a command started earlier, or null once the sandbox's session has ended. */
  command(id: string): Promise<Command | null>;
  /** Null when missing. Paths resolve inside the sandbox, so a symlink reaches nothing of the host's. */
  readFile(path: string, options: { maxBytes: number }): Promise<Buffer | null>;
  /** Creates parent folders, and keeps the mode of an existing file. */
  writeFile(path: string, content: Uint8Array | string): Promise<void>;
  /** Saves the files under `key` and ends this sandbox. The first snapshot of a key wins. */
  snapshot(key: string): Promise<void>;
}

/** bash reads this file before each command that it runs in the sandbox. Set-up puts the toolchains in it. */
export const environmentFile = ({ scratch }: Pick<Sandbox, "scratch">) => `${scratch}/environment.sh`;

export interface CommandSpec {
  /** No shell is implied. */
  cmd: string;
  args?: string[];
  env?: Record<string, string>;
  timeoutMs: number;
  /** It needs no network. A backend that starts one for each command may then spare the time. */
  offline?: boolean;
  /** Only for the factory's own commands, in a sandbox where no repository code has run. */
  writesToolchains?: boolean;
}

export interface Command {
  readonly id: string;
  /** Null while it runs. A remote one waits a few seconds for its end first. */
  poll(): Promise<CommandResult | null>;
  wait(): Promise<CommandResult>;
  /** Ends every process that the command started. */
  kill(): Promise<void>;
}

export interface CommandResult {
  exitCode: number;
  timedOut: boolean;
  /** It was ended for taking too much of the machine. The last line of its output says of what. */
  passedCap?: string;
  durationMs: number;
  /** Standard output and error, interleaved. Past 2 MB it keeps both ends and says how much is missing. */
  output: string;
}
