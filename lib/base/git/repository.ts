import { LRUCache } from "lru-cache";
import { type GitOptions, hostGit, outputOf } from "./command";
import { splitAtNul } from "./paths";

export interface FileChange {
  path: string;
  status: "added" | "modified" | "deleted";
}

export interface TreeEntry {
  path: string;
  /** As git writes it. `MODES` names those that are not plain files. */
  mode: string;
  id: string;
}

export const MODES = { link: "120000", submodule: "160000" };

/** Some 50 MB. */
const REMEMBERED_ENTRIES = 200_000;

const STATUSES: Record<string, FileChange["status"]> = { A: "added", D: "deleted" };

/** A git directory, wherever its git runs. None of these methods needs a working tree or moves a ref. */
export class Repository {
  /** Set-up and proof ask for the same few commits again and again. */
  private readonly listings = new LRUCache<string, readonly TreeEntry[]>({
    max: 12,
    maxSize: REMEMBERED_ENTRIES,
    sizeCalculation: ({ length }) => length + 1,
  });
  private wasShallow?: boolean;

  constructor(readonly bytes: (args: string[], options?: GitOptions) => Promise<Buffer>) {}

  async run(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString();
  }

  /** For the commands whose exit code 1 means "no". */
  says(args: string[]): Promise<boolean> {
    return this.bytes(args).then(
      () => true,
      (error) => (error.exitCode === 1 ? false : Promise.reject(error)),
    );
  }

  hasCommit(commit: string): Promise<boolean> {
    return this.says(["rev-parse", "--verify", "--quiet", `${commit}^{commit}`]);
  }

  async isShallow(): Promise<boolean> {
    this.wasShallow ??= (await this.run(["rev-parse", "--is-shallow-repository"])).trim() === "true";
    return this.wasShallow;
  }

  isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return this.says(["merge-base", "--is-ancestor", ancestor, commit]);
  }

  async mergeBase(one: string, other: string): Promise<string> {
    return (await this.run(["merge-base", one, other])).trim();
  }

  /** Everything in a commit, links and submodules included. */
  async entriesAt(commit: string): Promise<readonly TreeEntry[]> {
    const entries =
      this.listings.get(commit) ??
      splitAtNul(await this.bytes(["ls-tree", "-r", "-z", "--full-tree", commit])).map((line) => {
        const [, mode = "", id = "", path = ""] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line) ?? [];
        return { path, mode, id };
      });
    // A name, unlike an id, can come to mean another commit.
    if (/^[\da-f]{40,64}$/.test(commit)) this.listings.set(commit, entries);
    return entries;
  }

  /** Each file in a commit, with the id of its content. A link is left out, since its content is only a path. */
  async filesAt(commit: string): Promise<Map<string, string>> {
    const files = (await this.entriesAt(commit)).filter(({ mode }) => mode.startsWith("100"));
    return new Map(files.map(({ path, id }) => [path, id]));
  }

  /** As text, without a byte order mark. */
  async readBlob(id: string): Promise<string> {
    return new TextDecoder().decode(await this.bytes(["cat-file", "blob", id]));
  }

  /** Many blobs for the price of one command, in the order asked. */
  async readBlobs(ids: string[]): Promise<Buffer[]> {
    if (ids.length === 0) return [];
    const all = await this.bytes(["cat-file", "--batch=%(objectsize)"], { input: `${ids.join("\n")}\n` });
    let offset = 0;
    return ids.map((id) => {
      const start = all.indexOf("\n", offset) + 1;
      const size = Number(all.toString("latin1", offset, start));
      if (Number.isNaN(size)) throw new Error(`The repository lacks the object ${id}. Is it a partial clone?`);
      offset = start + size + 1;
      return all.subarray(start, start + size);
    });
  }

  /** A rename counts as a deletion and an addition, so that both of its paths are seen. */
  async changedFiles(from: string, to: string): Promise<FileChange[]> {
    const words = splitAtNul(await this.bytes(["diff", "--name-status", "--no-renames", "-z", from, to]));
    return words.flatMap((path, index) =>
      index % 2 ? [{ path, status: STATUSES[words[index - 1] ?? ""] ?? "modified" }] : [],
    );
  }

  diff(from: string, to: string, ...options: string[]): Promise<string> {
    return this.run(["diff", "--no-ext-diff", "--no-textconv", "--find-renames", ...options, from, to]);
  }

  async recentSubjects(commit: string): Promise<string[]> {
    const log = await this.run(["log", "--no-merges", "--max-count=20", "--format=%s", commit]);
    return log.split("\n").filter(Boolean);
  }

  /** The objects that take a repository which has `known` to `wanted`. */
  pack(wanted: string[], known: string[]): Promise<Buffer> {
    const input = [...wanted, ...known.map((commit) => `^${commit}`), ""].join("\n");
    // A partial clone lacks the files of older commits.
    return this.bytes(["pack-objects", "--quiet", "--revs", "--delta-base-offset", "--missing=allow-any", "--stdout"], {
      input,
    });
  }
}

/** A git directory on this machine: a bare repository, or a checkout's `.git`. `env` goes to every command. */
export const repositoryAt = (gitDir: string, env: Record<string, string> = {}) =>
  new Repository(async (args, options) =>
    outputOf(args, await hostGit(gitDir, args, { ...options, env: { ...env, ...options?.env } })),
  );
