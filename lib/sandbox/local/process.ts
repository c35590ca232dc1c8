import { spawn } from "node:child_process";
import type { CommandResult } from "../types";

/** Collects a stream in bounded memory. Past its limit it keeps both ends. */
class Ends {
  private readonly first: Buffer[] = [];
  private readonly last: Buffer[] = [];
  private firstBytes = 0;
  private lastBytes = 0;
  private dropped = 0;

  constructor(private readonly halfBytes: number) {}

  add(chunk: Buffer): void {
    if (this.firstBytes < this.halfBytes) {
      this.first.push(chunk);
      this.firstBytes += chunk.length;
      return;
    }
    this.last.push(chunk);
    this.lastBytes += chunk.length;
    while (this.lastBytes - (this.last[0]?.length ?? 0) >= this.halfBytes) {
      const oldest = this.last.shift()?.length ?? 0;
      this.lastBytes -= oldest;
      this.dropped += oldest;
    }
  }

  bytes(): Buffer {
    const gap = this.dropped ? `\n[${this.dropped.toLocaleString("en")} bytes left out]\n` : "";
    return Buffer.concat([...this.first, Buffer.from(gap), ...this.last]);
  }
}

export type Finished = Omit<CommandResult, "output"> & { stdout: Buffer; stderr: Buffer };

export interface Running {
  finished: Promise<Finished>;
  kill(): Promise<void>;
}

interface Launch {
  argv: string[];
  env: Record<string, string>;
  cwd: string;
  timeoutMs: number;
  maxBytes: number;
  input?: Uint8Array | string;
}

const KILLED = 137;

export function launch({ argv: [program = "", ...args], env, cwd, timeoutMs, maxBytes, input }: Launch): Running {
  const startedAt = Date.now();
  const child = spawn(program, args, { cwd, env: env as NodeJS.ProcessEnv, detached: true });
  const [stdout, stderr] = [new Ends(maxBytes / 2), new Ends(8192)];
  child.stdout.on("data", (chunk) => stdout.add(chunk));
  child.stderr.on("data", (chunk) => stderr.add(chunk));
  child.stdin.on("error", () => {}).end(input);

  let hasEnded = false;
  const killGroup = () => {
    try {
      if (child.pid && !hasEnded) process.kill(-child.pid, "SIGKILL");
    } catch {
      // The group is already empty.
    }
  };
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    killGroup();
  }, timeoutMs);

  const finished = new Promise<Finished>((resolve, reject) => {
    child.on("error", reject).on("exit", killGroup);
    child.on("close", (code) => {
      const durationMs = Date.now() - startedAt;
      resolve({ exitCode: code ?? KILLED, timedOut, durationMs, stdout: stdout.bytes(), stderr: stderr.bytes() });
    });
  }).finally(() => {
    hasEnded = true;
    clearTimeout(timer);
  });
  return {
    finished,
    async kill() {
      killGroup();
      await finished.catch(() => {});
    },
  };
}
