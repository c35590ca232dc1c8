import type { Stage } from "@/db/schema";
import { newPointers, pointersAt } from "@/lib/base/git/lfs";
import { storage } from "@/lib/base/storage";
import type { RunContext } from "@/lib/engine/runs/context";
import { largeFileKey } from "@/lib/github/courier/lfs";
import { importBundle, mirror } from "@/lib/github/courier/mirror";
import { sourceOf } from "@/lib/github/courier/source";
import type { Sandbox } from "@/lib/sandbox/types";
import { isSetupFailure } from "@/lib/setup/failure";
import { carryLargeFiles, readLargeFiles } from "@/lib/setup/large-files";
import { type Position, restore, savePointsOf } from "@/lib/setup/save-point";

/** A stage's save points in storage. A bundle only points at a Git LFS file, so those are stored beside it. */
export class SavePoints {
  private readonly storedFiles = new Set<string>();
  private usesLargeFiles?: boolean;

  constructor(
    private readonly context: RunContext,
    private readonly stage: Stage,
    private readonly sandbox: Sandbox,
    private readonly parents: string[],
  ) {}

  /** Throws a `CannotCapture` if the station has made a file that cannot be kept. */
  async store(position: Position, bundle: Buffer): Promise<void> {
    const commit = await this.commitIfLarge(bundle);
    if (commit) await this.storeLargeFiles(commit);
    await storage().put(this.key(position), bundle);
  }

  /** The Git LFS files that are new in a commit of the mirror's. Throws as `store` does. */
  async storeLargeFiles(commit: string): Promise<void> {
    const { run } = this.context;
    const pointers = (await newPointers(mirror(run.repo), commit, this.parents)) ?? [];
    for await (const { oid, content } of readLargeFiles(this.sandbox, pointers, this.storedFiles)) {
      await storage().put(largeFileKey(run.id, oid), content);
      this.storedFiles.add(oid);
    }
  }

  async restore(position: Position): Promise<void> {
    const { run, signal } = this.context;
    const bundle = await storage().get(this.key(position));
    const commit = await this.commitIfLarge(bundle);
    if (commit) {
      const place = { folder: ".", commit, known: this.parents, isOmitted: () => false };
      // A file that is not to be had stays a pointer, and the station hears of that when it hands in.
      await carryLargeFiles(sourceOf(run, signal), this.sandbox, place, signal).catch(
        (error) => isSetupFailure(error) || Promise.reject(error),
      );
    }
    await restore(this.sandbox, bundle, signal);
  }

  /** The bundle's commit, in the mirror. Null for a repository that does not use Git LFS. */
  private async commitIfLarge(bundle: Buffer): Promise<string | null> {
    const { repo } = this.context.run;
    this.usesLargeFiles ??= (await Promise.all(this.parents.map((id) => pointersAt(mirror(repo), id)))).some(Boolean);
    return this.usesLargeFiles ? importBundle(repo, bundle) : null;
  }

  private key({ head, tree }: Position): string {
    return `${savePointsOf(this.stage.runId)}/${this.stage.id}-${head}-${tree}`;
  }
}
