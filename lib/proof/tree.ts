import type { Sandbox } from "@/lib/sandbox/types";
import { checkOut } from "@/lib/setup/checkout";
import type { SetupContext } from "@/lib/setup/context";
import { isSetupFailure } from "@/lib/setup/failure";
import { buildCheckout, openCheckout } from "@/lib/setup/open";
import type { Check, Recipe } from "@/lib/setup/recipe";
import { byId, merged, type TestResult } from "./results/test";
import { type CheckRun, type RunOptions, runCheck, tidy, toCheckRun } from "./run";

/** Checks, run once on one tree. */
export interface Run {
  checks: CheckRun[];
  /** The tree could not be installed or built, and `checks` holds only that command. */
  isUnbuilt?: boolean;
}

const indexes = new WeakMap<Run, Map<string, TestResult>>();

/** Every test of a run, by its id. */
export function testsOf(run: Run): Map<string, TestResult> {
  const tests = indexes.get(run) ?? byId(merged(run.checks.flatMap((check) => check.tests)));
  indexes.set(run, tests);
  return tests;
}

export const durationOf = ({ checks }: Run) => checks.reduce((sum, { durationMs }) => sum + durationMs, 0);

export const hasTests = ({ tests, unnamedPasses }: CheckRun) => tests.length + unnamedPasses > 0;

const BRANCH = "proof";

/** One commit in a sandbox of its own, which is opened when it is first needed. */
export class Tree {
  private opening?: Promise<Sandbox>;
  private building?: Promise<Run | null>;
  private closing?: Promise<void>;
  private runs = 0;
  private moves = 0;

  constructor(
    private readonly context: SetupContext,
    private readonly recipe: Recipe,
    private readonly checkout: { base: string; commit: string },
    /** Tells it from every other sandbox of the same owner. */
    readonly purpose: string,
    /** Done to the checkout before it is built. */
    private readonly prepare?: (sandbox: Sandbox) => Promise<unknown>,
  ) {}

  /** Opens and builds it ahead of its first run. A failure shows in that run. */
  warm(): void {
    this.build().catch(() => {});
  }

  async run(checks: Check[], options?: RunOptions): Promise<Run> {
    const unbuilt = await this.build();
    if (unbuilt) return unbuilt;
    const sandbox = await this.open();
    const key = `${sandbox.name}:run:${this.runs++}`;
    const ran: CheckRun[] = [];
    for (const check of checks) {
      const own = { ...options, continues: ran.length > 0 };
      const work = () => runCheck(this.context, sandbox, this.recipe, check, own);
      const result = await this.context.steps.once(`${key}:${check.name}`, work);
      ran.push(result);
      // As with a step inside a check, tests that may count as evidence must not run on what a failed build left.
      const known = options?.testsOnly?.redSteps;
      if (known && !hasTests(result) && result.redSteps.some((step) => !known.includes(step))) break;
    }
    return { checks: ran };
  }

  /** Checks out another commit here. That is quicker than a new tree and less clean, so no verdict may rest on it. */
  async moveTo(commit: string): Promise<void> {
    const { context } = this;
    await this.build();
    const sandbox = await this.open();
    const checkout = { base: this.checkout.base, commit, branch: BRANCH, omit: this.recipe.omit };
    const prefix = `${sandbox.name}:move:${this.moves++}`;
    await context.steps.once(prefix, async () => {
      await tidy(context, sandbox);
      await checkOut(context, sandbox, checkout, [this.checkout.commit]);
    });
    const steps = {
      ...context.steps,
      once: <Result>(key: string, work: () => Promise<Result>) => context.steps.once(`${prefix}:${key}`, work),
    };
    this.building = this.buildIn({ ...context, steps }, sandbox, commit);
    await this.building;
  }

  /** Waits until nothing is being started in it. */
  async settle(): Promise<void> {
    await Promise.allSettled([this.building, this.closing]);
  }

  async close(): Promise<void> {
    this.closing ??= this.opening?.then(
      ({ name }) => this.context.sandboxes.delete(name),
      () => {},
    );
    await this.closing;
    await this.settle();
  }

  open(): Promise<Sandbox> {
    this.opening ??= openCheckout(this.context, this.recipe, { ...this.checkout, branch: BRANCH }, this.purpose);
    return this.opening;
  }

  private build(): Promise<Run | null> {
    this.building ??= this.open().then(async (sandbox) => {
      await this.context.steps.once(`${sandbox.name}:prepare`, async () => void (await this.prepare?.(sandbox)));
      return this.buildIn(this.context, sandbox, this.checkout.commit);
    });
    return this.building;
  }

  private async buildIn(context: SetupContext, sandbox: Sandbox, commit: string): Promise<Run | null> {
    try {
      // A proof builds several trees at once, and says so once.
      const quiet = { ...context, progress: () => {} };
      await buildCheckout(quiet, sandbox, this.recipe, { base: this.checkout.base, commit, branch: BRANCH });
      return null;
    } catch (error) {
      if (!isSetupFailure(error) || !error.ran) throw error;
      const name = error.step === "build" ? "build" : "setup";
      return { checks: [toCheckRun({ name, command: error.ran.command }, error.ran)], isUnbuilt: true };
    }
  }
}
