import { basename, dirname, join } from "node:path";
import { newId } from "@/lib/base/ids";
import { type Launch, launch, type Running } from "@/lib/base/process";
import { type Command, type CommandResult, type CommandSpec, environmentFile, type Sandbox } from "../types";
import { type Allowance, explainCap } from "./caps";
import type { Folders, Jail, JailedCommand } from "./jail";
import { readPlain, writePlain } from "./scratch";

const OUTPUT_BYTES = 2 * 1024 * 1024;
const FILE_MS = 2 * 60_000;
const REMEMBERED_COMMANDS = 8;
const MISSING = 44;
const KILLED = 137;
/** The exit code of a command that the kernel ended for writing one file past its limit. */
const FILE_TOO_LARGE = 153;

const READ = `[ -e "$1" ] || exit ${MISSING}; [ -f "$1" ] || { echo "it is not a file" >&2; exit 1; }; head -c "$2" < "$1"`;
const WRITE = `[[ $1 != */* || -d \${1%/*}/ ]] || mkdir -p -- "\${1%/*}" && cat > "$1"`;

/** One sandbox: four folders on the host, and the commands that are jailed with them. */
export class LocalSandbox implements Sandbox {
  readonly cwd: string;
  readonly scratch: string;
  readonly toolchains: string;
  private readonly env: Record<string, string>;
  private readonly running = new Set<Running>();
  private readonly commands = new Map<string, Command>();
  private isClosed = false;

  constructor(
    readonly name: string,
    private readonly folders: Folders,
    private readonly jail: Jail,
    env: Record<string, string>,
    private readonly allowance: Allowance,
    readonly snapshot: Sandbox["snapshot"],
    private readonly hostToolchains?: string[],
  ) {
    const { repo, scratch, home, tmp } = jail.inside(folders);
    this.cwd = repo;
    this.scratch = scratch;
    this.toolchains = jail.toolchains;
    this.env = { ...env, HOME: home, TMPDIR: tmp, USER: "foreman" };
  }

  async start({ cmd, args = [], env = {}, timeoutMs, offline, writesToolchains }: CommandSpec): Promise<Command> {
    const jailed: JailedCommand = {
      argv: [cmd, ...args],
      env: { BASH_ENV: environmentFile(this), ...env },
      kind: offline ? "offline" : "online",
      // One toolchain is fetched with another, such as Python's pip.
      toolchains: writesToolchains ? undefined : this.hostToolchains,
      writesToolchains,
    };
    const caps = { ...this.allowance, folder: dirname(this.folders.repo) };
    const { finished, kill } = await this.run(jailed, { timeoutMs, maxBytes: OUTPUT_BYTES, caps });
    let result: CommandResult | null = null;
    const ended = finished.then(({ stdout, stderr, isCut, ...rest }) => {
      const passedCap = rest.passedCap ?? (rest.exitCode === FILE_TOO_LARGE ? "disk" : undefined);
      const output = `${stdout}${stderr}`;
      result = passedCap
        ? { ...rest, passedCap, exitCode: KILLED, output: `${output}\n${explainCap(passedCap, caps)}`.trimStart() }
        : { ...rest, output };
      return result;
    });
    ended.catch(() => {});
    const command = { id: newId("command"), poll: async () => result, wait: () => ended, kill };
    this.commands.set(command.id, command);
    for (const id of [...this.commands.keys()].slice(0, -REMEMBERED_COMMANDS)) this.commands.delete(id);
    return command;
  }

  async command(id: string): Promise<Command | null> {
    return this.commands.get(id) ?? null;
  }

  async readFile(path: string, { maxBytes }: { maxBytes: number }): Promise<Buffer | null> {
    const onHost = this.inScratch(path);
    const content = (onHost && (await readPlain(onHost, maxBytes + 1))) || (await this.readJailed(path, maxBytes + 1));
    if (content && content.length > maxBytes)
      throw new Error(`${path} is larger than ${maxBytes.toLocaleString("en")} bytes.`);
    return content;
  }

  async writeFile(path: string, content: Uint8Array | string): Promise<void> {
    const onHost = this.inScratch(path);
    if (onHost && (await writePlain(onHost, content))) return;
    const { exitCode, stderr } = await this.onFile(WRITE, [path], 1024, content);
    if (exitCode !== 0) throw new Error(`${path} cannot be written: ${String(stderr).trim()}`);
  }

  /** Ends its processes, and starts no more. Only then may the host touch its folders. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.running].map((running) => running.kill()));
  }

  /** Where the host has a file that lies directly in a mounted scratch folder. */
  private inScratch(path: string): string | null {
    const isMounted = this.scratch !== this.folders.scratch;
    const name = basename(path);
    const isPlain = path === `${this.scratch}/${name}` && !name.startsWith(".");
    return isMounted && isPlain && !this.isClosed ? join(this.folders.scratch, name) : null;
  }

  private async readJailed(path: string, bytes: number): Promise<Buffer | null> {
    const { exitCode, stdout, stderr } = await this.onFile(READ, [path, String(bytes)], bytes);
    if (exitCode === MISSING) return null;
    if (exitCode !== 0) throw new Error(`${path} cannot be read: ${String(stderr).trim()}`);
    return stdout;
  }

  /** Other files cross through a jailed command, so the host never resolves a path that a sandbox chose. */
  private async onFile(script: string, args: string[], maxBytes: number, input?: Uint8Array | string) {
    const jailed: JailedCommand = { argv: ["bash", "-c", script, "file", ...args], env: {}, kind: "file" };
    return (await this.run(jailed, { timeoutMs: FILE_MS, maxBytes, input })).finished;
  }

  private async run(command: JailedCommand, limits: Pick<Launch, "timeoutMs" | "maxBytes" | "input" | "caps">) {
    const wrapped = await this.jail.wrap(this.folders, { ...command, env: { ...this.env, ...command.env } });
    if (this.isClosed) throw new Error(`The sandbox ${this.name} has been deleted.`);
    const running = launch({ ...wrapped, ...limits });
    const forget = () => this.running.delete(running);
    this.running.add(running);
    running.finished.then(forget, forget);
    return running;
  }
}
