import { launch } from "@/lib/base/process";

const TIMEOUT_MS = 10 * 60_000;
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const LOG_FORMAT = ["%H", "%T", "%P", "%an", "%ae", "%at", "%cn", "%ce", "%ct", "%B"].join("%x1f");

export interface Signature {
  name: string;
  email: string;
  seconds: number;
}

export interface Commit {
  sha: string;
  tree: string;
  parents: string[];
  author: Signature;
  committer: Signature;
  message: string;
}

export interface TreeEntry {
  mode: string;
  type: string;
  sha: string;
  size: number;
  path: string;
}

/** Git sees none of the operator's settings or secrets. */
export const gitEnv = (variables: Record<string, string>): Record<string, string> => ({
  PATH: process.env.PATH ?? "",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_TERMINAL_PROMPT: "0",
  ...variables,
});

/** Turns git's exit code 1, which means "no", into null. */
const orNo = <Result>(running: Promise<Result>) =>
  running.catch((error) => (error.code === 1 ? null : Promise.reject(error)));

type Extras = { input?: string; env?: Record<string, string> };

/** One repository on disk. */
export class Git {
  constructor(readonly dir: string) {}

  async bytes(args: string[], { input, env }: Extras = {}): Promise<Buffer> {
    const { exitCode, stdout, stderr, isCut } = await launch({
      argv: ["git", ...args],
      env: gitEnv({ GIT_DIR: this.dir, ...env }),
      cwd: process.cwd(),
      input,
      maxBytes: MAX_OUTPUT_BYTES,
      timeoutMs: TIMEOUT_MS,
      // So that git removes its lock files.
      killSignal: "SIGTERM",
    }).finished;
    if (isCut) throw new Error(`git ${args[0]} printed more than the practice hub can hold.`);
    if (exitCode !== 0) throw Object.assign(new Error(`git ${args.join(" ")} failed: ${stderr}`), { code: exitCode });
    return stdout;
  }

  async run(args: string[], extras?: Extras): Promise<string> {
    return (await this.bytes(args, extras)).toString().replace(/\n$/, "");
  }

  /** The commit (or tree) that a branch, tag or id names. */
  resolve(name: string, type: "commit" | "tree" = "commit"): Promise<string | null> {
    return orNo(this.run(["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{${type}}`]));
  }

  async branches(): Promise<Map<string, string>> {
    const listing = await this.run(["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads"]);
    return new Map([...listing.matchAll(/^(\w+) refs\/heads\/(.+)$/gm)].map(([, sha = "", name = ""]) => [name, sha]));
  }

  mergeBase(one: string, other: string): Promise<string | null> {
    return orNo(this.run(["merge-base", one, other]));
  }

  /** The tree that a merge would give, or null on a conflict. */
  mergedTree(base: string, head: string): Promise<string | null> {
    return orNo(this.run(["merge-tree", "--write-tree", base, head]));
  }

  async count(range: string): Promise<number> {
    return Number(await this.run(["rev-list", "--count", range]));
  }

  async log(...args: string[]): Promise<Commit[]> {
    const records = (await this.run(["log", "-z", `--format=${LOG_FORMAT}`, ...args])).split("\0").filter(Boolean);
    return records.map((record) => {
      const [sha = "", tree = "", parents = "", ...rest] = record.split("\x1f");
      const signature = ([name = "", email = "", seconds]: string[]) => ({ name, email, seconds: Number(seconds) });
      return {
        sha,
        tree,
        parents: parents.split(" ").filter(Boolean),
        author: signature(rest),
        committer: signature(rest.slice(3)),
        message: rest.slice(6).join("\x1f").trimEnd(),
      };
    });
  }

  async commit(sha: string): Promise<Commit> {
    const [commit] = await this.log("--max-count=1", sha);
    if (!commit) throw new Error(`${sha} is not a commit.`);
    return commit;
  }

  async tree(...args: string[]): Promise<TreeEntry[]> {
    const entries = (await this.run(["ls-tree", "-z", "--long", ...args])).matchAll(
      /(\d+) (\w+) (\w+) +(\S+)\t([^\0]+)\0/g,
    );
    return [...entries].map(([, mode = "", type = "", sha = "", size, path = ""]) => ({
      mode,
      type,
      sha,
      size: Number(size) || 0,
      path,
    }));
  }

  /** The files that hold every one of `terms`, in any letter case. */
  async filesWith(sha: string, terms: string[]): Promise<string[]> {
    const patterns = terms.flatMap((term) => ["-e", term]);
    const found = await orNo(this.run(["grep", "-z", "-l", "-i", "-I", "-F", "--all-match", ...patterns, sha]));
    return (found ?? "").split("\0").flatMap((name) => (name ? [name.slice(sha.length + 1)] : []));
  }
}
