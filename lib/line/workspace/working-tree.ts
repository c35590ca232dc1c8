import type { Sandbox } from "@/lib/sandbox/types";
import { type Captured, type CaptureOptions, capture, type Position } from "@/lib/setup/save-point";

/** Any other tool, such as one of the team's scripts, may change files. */
const LEAVE_FILES_ALONE = ["read_file", "grep", "glob", "todo", "web_fetch", "read_artifact", "push_branch", "submit"];

/** A station's checkout. A look reads all of it, so each stands until a tool may have changed something. */
export class WorkingTree {
  private seen?: Captured;
  private isKept = true;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly options: Omit<CaptureOptions, "unlessAt">,
  ) {}

  beforeCall(toolName: string): void {
    if (LEAVE_FILES_ALONE.includes(toolName)) return;
    this.seen = undefined;
    this.isKept = false;
  }

  async position(): Promise<Position> {
    return (await this.look("any")).position;
  }

  async bundled(): Promise<Captured> {
    return this.seen?.bundle ? this.seen : this.look();
  }

  /** It has a bundle unless it is still at `last`. */
  async since(last?: Position): Promise<Captured> {
    return this.seen ?? this.look(last);
  }

  /** The same, for a save point. Null when nothing can have changed since this was last asked. */
  async toKeep(last?: Position): Promise<Captured | null> {
    if (this.isKept) return null;
    this.isKept = true;
    return this.since(last);
  }

  private async look(unlessAt?: CaptureOptions["unlessAt"]): Promise<Captured> {
    this.seen = await capture(this.sandbox, { ...this.options, unlessAt });
    return this.seen;
  }
}
