import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, rm, stat, writeFile } from "node:fs/promises";
import { uptime } from "node:os";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { JSONRPCMessage, MCPTransport } from "@ai-sdk/mcp";

const GRACE_MS = 3000;
const START_FIELD = 19;
const TICKS_A_SECOND = 100;
const INHERITED = ["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];

export interface Launch {
  command: string[];
  cwd: string;
  env: Record<string, string>;
  logFd: number;
  pidFile: string;
}

/** The SDK's own transport for standard input and output hides its process, and tells it of no cancellation. */
export class ServerProcess implements MCPTransport {
  readonly supportsProtocolVersionDiscovery = true;
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  hasExited = false;
  private child?: ChildProcess;
  private ending?: Promise<void>;
  private readonly unanswered = new Set<unknown>();

  constructor(private readonly launch: Launch) {}

  get pid() {
    return this.child?.pid;
  }

  async start(): Promise<void> {
    const {
      command: [program = "", ...args],
      cwd,
      env,
      logFd,
      pidFile,
    } = this.launch;
    const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
    // In a process group of its own, since `npx` or a shell script would leave the server itself behind.
    const child = spawn(program, args, {
      cwd,
      env: { ...inherited, ...env } as NodeJS.ProcessEnv,
      stdio: ["pipe", "pipe", logFd],
      detached: true,
    });
    this.child = child;
    child.stdin?.on("error", (error) => this.onerror?.(error));
    child.on("exit", () => {
      this.hasExited = true;
      void this.close().catch((error) => this.onerror?.(error));
    });
    child.on("close", () => this.onclose?.());
    if (child.stdout) createInterface(child.stdout).on("line", (line) => this.receive(line));
    await once(child, "spawn");
    await writeFile(pidFile, `${child.pid}\n`);
  }

  private receive(line: string): void {
    try {
      const message = JSON.parse(line);
      if (!message.method) this.unanswered.delete(message.id);
      this.onmessage?.(message);
    } catch (error) {
      this.onerror?.(error as Error);
    }
  }

  async send(message: JSONRPCMessage, options?: { signal?: AbortSignal }): Promise<void> {
    if (this.hasExited) throw new Error("It has exited.");
    const write = (value: unknown) => this.child?.stdin?.write(`${JSON.stringify(value)}\n`);
    if ("id" in message && "method" in message && message.method === "tools/call") {
      const params = { requestId: message.id, reason: "Foreman is no longer waiting for it." };
      this.unanswered.add(message.id);
      options?.signal?.addEventListener("abort", () => {
        if (this.unanswered.delete(message.id)) write({ jsonrpc: "2.0", method: "notifications/cancelled", params });
      });
    }
    write(message);
  }

  close(): Promise<void> {
    this.ending ??= (async () => {
      this.child?.stdin?.end();
      if (this.pid) await endGroup(this.pid);
      await rm(this.launch.pidFile, { force: true });
    })();
    return this.ending;
  }
}

function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

async function endGroup(pid: number): Promise<void> {
  for (const [signal, waitMs] of [
    ["SIGTERM", GRACE_MS],
    ["SIGKILL", 1000],
  ] as const) {
    const deadline = Date.now() + waitMs;
    if (!signalGroup(pid, signal)) return;
    while (signalGroup(pid, 0) && Date.now() < deadline) await sleep(25);
  }
}

/** It throws if the process has ended. Small Linux systems have no `ps`. */
async function ageInSeconds(pid: number): Promise<number> {
  if (process.platform === "linux") {
    const afterName = (await readFile(`/proc/${pid}/stat`, "utf8")).replace(/^.*\) /s, "").split(" ");
    return uptime() - Number(afterName[START_FIELD]) / TICKS_A_SECOND;
  }
  const { stdout } = await promisify(execFile)("/bin/ps", ["-o", "etime=", "-p", String(pid)]);
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = stdout.trim().split(/[-:]/).map(Number).reverse();
  return ((days * 24 + hours) * 60 + minutes) * 60 + seconds;
}

/** Ends a server that outlived a crash of Foreman's. */
export async function endLeftover(pidFile: string): Promise<void> {
  const pid = Number(await readFile(pidFile, "utf8").catch(() => ""));
  if (Number.isInteger(pid) && pid > 1 && signalGroup(pid, 0)) {
    // Numbers are used again. A process that began after the file was written is someone else's.
    const age = await ageInSeconds(pid).catch(() => null);
    if (age !== null && Date.now() - age * 1000 < (await stat(pidFile)).mtimeMs + 2000) await endGroup(pid);
  }
  await rm(pidFile, { force: true });
}
