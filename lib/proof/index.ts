import type { CheckResult, Proof, ProofWarning } from "@/db/schema";
import type { Storage } from "@/lib/base/storage/types";
import { plural } from "@/lib/base/text/clip";
import { together } from "@/lib/base/together";
import type { SetupContext } from "@/lib/setup/context";
import { isSetupFailure } from "@/lib/setup/failure";
import type { Recipe } from "@/lib/setup/recipe";
import { snapshotKey } from "@/lib/setup/snapshot";
import { whyNothingToProve } from "./change";
import { type Flips, findFlips } from "./flips";
import { brokenTests, lostTests } from "./lost-tests";
import { withNamesOf } from "./matching";
import { labelOf } from "./results/test";
import { toCheckResult } from "./run";
import { storedResults } from "./stored-results";
import { Study } from "./study";
import { hasTests, type Run } from "./tree";
import { defaultBudgetMs, findUnguarded } from "./unguarded";
import {
  describeFaults,
  describeInherited,
  hidingCheck,
  labelsOf,
  newFaults,
  redChecks,
  repeatedFaults,
  whyNoTestRan,
} from "./verdict";
import { weakeningBetween } from "./weakening";
import { listOf } from "./wording";

const SHOWN_FLIPS = 50;

export interface ProofRequest {
  base: string;
  commit: string;
  /** From the base or the operator. The change has no say in it. */
  recipe: Recipe;
  /** Why the verdict can be no better than `checked`, if the caller knows a reason. */
  ceiling?: string;
  /** Keeps the base's results, by commit and recipe. */
  storage?: Pick<Storage, "get" | "put">;
  /** For a change that nobody vouches for: nothing that this proof builds or learns is kept for another. */
  isolated?: boolean;
  /** The time to spend on unguarded lines. With 0 they are not looked for. */
  unguardedMs?: number;
}

type Judgement = Pick<Proof, "verdict" | "reason">;

/** Runs the checks on a commit, and its tests on the code before it. No model takes part. */
export async function prove(shared: SetupContext, request: ProofRequest): Promise<Proof> {
  const { base, commit, recipe, storage, isolated } = request;
  // A snapshot is found by its context's name. An isolated proof may copy a shared one, but makes only its own.
  const needsOwn =
    isolated &&
    (await shared.steps.once(
      `proof:${commit}:isolated`,
      async () => !(await shared.sandboxes.hasSnapshot(await snapshotKey(shared, recipe, base))),
    ));
  const context = needsOwn ? { ...shared, name: `${shared.name} at ${commit} for ${shared.owner}` } : shared;
  const study = await Study.open(context, recipe, base, commit);
  const baseResults = storage && storedResults(storage, shared.name, base, recipe);
  return study.closingAfter(new Prover(study, request, baseResults).prove());
}

class Prover {
  private readonly ran: CheckResult[] = [];
  private warnings: ProofWarning[] = [];
  /** Tests that failed in one run of the change and passed in another. */
  private readonly unsteadyIds = new Set<string>();
  private flips?: Flips;
  /** The change's own run, once it is known to bring no failure. */
  private sound?: Run;

  constructor(
    private readonly study: Study,
    private readonly request: ProofRequest,
    private readonly baseResults: ReturnType<typeof storedResults> | undefined,
  ) {}

  async prove(): Promise<Proof> {
    const { study, request } = this;
    const { base, commit, recipe } = request;
    const clock = (name: string) => study.once(`clock:${name}`, async () => Date.now());
    const started = await clock("started");
    this.warnings = await weakeningBetween(study.context.repository, base, commit, recipe.checks, study.patches);
    const judgement = await this.judge().catch((error): Judgement => {
      if (isSetupFailure(error)) return { verdict: "unchecked", reason: error.message };
      throw error;
    });
    const judged = await clock("judged");
    const budgetMs = this.sound && (request.unguardedMs ?? defaultBudgetMs(this.sound));
    const lines =
      this.sound && budgetMs
        ? await findUnguarded(study, this.sound, this.flips, budgetMs)
        : { unguarded: [], untried: [] };
    return {
      ...judgement,
      commit,
      base,
      changedTests: study.change.tests.filter(({ after }) => after).map(({ path }) => path),
      flipped: judgement.verdict === "proven" ? (this.flips?.flipped.slice(0, SHOWN_FLIPS) ?? []) : [],
      ...lines,
      checks: this.ran,
      warnings: this.warnings,
      durations: { verdictMs: judged - started, unguardedMs: (await clock("ended")) - judged },
    };
  }

  private async judge(): Promise<Judgement> {
    const { study } = this;
    const { commit, recipe } = this.request;
    if (recipe.checks.length === 0) {
      const fix = "Set FACTORY_CHECK_COMMAND, or the repository's checks in the settings.";
      return { verdict: "unchecked", reason: `There is no check command. ${fix}` };
    }
    const altersRunner = this.warnings.some(({ kind }) => kind === "test_script_changed");
    const ceiling =
      this.request.ceiling ??
      (altersRunner
        ? "the change alters how the tests are run. To earn `proven`, make that a change of its own"
        : whyNothingToProve(study.change));

    const stored = await this.storedBase();
    await study.say(
      `Running the checks on the change${stored ? "" : " and on the base"}: ${recipe.checks.map(({ command }) => command).join("; ")}`,
    );
    const next = ceiling ? [] : [study.oldCode, study.newCode];
    let [candidate, base] = await together([study.runClean(study.candidate, next), stored ?? this.runBase()]);
    this.keep(candidate, "candidate");
    const matched = (run: Run) => withNamesOf(candidate, run, study.patches);
    base = matched(base);

    let faults = newFaults(candidate, base);
    if (faults.length > 0 && !base.isUnbuilt) {
      await study.say("Running the checks again, to confirm a failure");
      // The machine may have changed since the base's results were stored, and that is not the change's fault.
      const [again, fresh] = await together([
        study.runClean(study.tree("again", commit)),
        stored ? this.runBase() : base,
      ]);
      this.keep(again, "candidate");
      base = matched(fresh);
      const [first, second] = [newFaults(candidate, base), newFaults(matched(again), base)];
      faults = repeatedFaults(candidate, matched(again), base);
      const unsteady = faults.length > 0 ? [] : [...first, ...second];
      for (const { id } of [...first, ...second]) this.unsteadyIds.add(id);
      if (unsteady.length > 0)
        this.warnFlaky(
          `Failed once and passed once with this change: ${listOf(labelsOf(unsteady)) || unsteady[0]?.check}`,
        );
      // A run that was cut short says less than the one that was not.
      if (first.length > 0 && second.length === 0) candidate = matched(again);
    }
    this.keep(base, "base");

    const [step] = (base.isUnbuilt ? base : candidate).checks;
    if (base.isUnbuilt && redChecks(candidate).length > 0) {
      const sides = candidate.isUnbuilt
        ? "with or without the change"
        : "on the base, so the change's failures cannot be compared";
      return {
        verdict: "unchecked",
        reason: `The ${step?.name} command \`${step?.command}\` fails here, ${sides}. Set FACTORY_SETUP_COMMAND to one that works.`,
      };
    }
    if (faults.length > 0) {
      const reason = candidate.isUnbuilt ? `The change makes the ${step?.name} command fail.` : describeFaults(faults);
      return { verdict: "failed", reason };
    }
    const unchecked = whyNoTestRan(candidate);
    if (unchecked) return { verdict: "unchecked", reason: unchecked };
    this.sound = candidate;
    return this.weigh(candidate, base, ceiling);
  }

  /** The change brings no failure. Is there evidence that it fixes one? */
  private async weigh(candidate: Run, base: Run, ceiling: string | null): Promise<Judgement> {
    const { study } = this;
    const lost = lostTests(study, candidate, base);
    const hiding = hidingCheck(candidate);
    const obstacle =
      ceiling ||
      (hiding && `${hiding.name} may stop before all of its tests have run, which could hide a failure`) ||
      (lost.silenced.length > 0 &&
        `tests that the change does not touch no longer run (${listOf(lost.silenced.map(labelOf), 3)}), which could hide a failure`);
    if (!obstacle) {
      this.flips = await findFlips(study, candidate, base, this.unsteadyIds);
      this.keep(this.flips.onOldCode, "base_with_tests");
      if (this.flips.flaky.length > 0)
        this.warnFlaky(`Did not have the same result every time: ${listOf(this.flips.flaky.map(labelOf))}`);
    }

    // What a test was seen to do is said in place of what a pattern guessed about its file.
    const seen = [...lost.warnings, ...(await brokenTests(study, candidate, base))];
    const isSaid = ({ kind, path }: ProofWarning) => seen.some((other) => other.kind === kind && other.path === path);
    this.warnings = [...seen, ...this.warnings.filter((warning) => !isSaid(warning))];

    const red = redChecks(candidate);
    const count = this.flips?.flipped.length ?? 0;
    if (count > 0) {
      const [fail, pass] = count === 1 ? ["fails", "passes"] : ["fail", "pass"];
      const unrelated = red.length > 0 ? ` Failing with and without it: ${describeInherited(red)}.` : "";
      return {
        verdict: "proven",
        reason: `${plural(count, "test")} ${fail} without this change and ${pass} with it.${unrelated}`,
      };
    }
    const why = obstacle || this.flips?.why;
    if (red.length === 0 || newFaults(candidate, base).length > 0)
      return { verdict: "checked", reason: `The checks pass, but ${why}.` };
    return {
      verdict: "inherited",
      reason: `The checks fail with and without the change (${describeInherited(red)}), and it adds no failure. It is not proven: ${why}.`,
    };
  }

  private warnFlaky(message: string): void {
    this.warnings.push({ kind: "flaky", path: null, message });
  }

  private keep({ checks }: Run, on: CheckResult["on"]): void {
    this.ran.push(...checks.map((check) => toCheckResult(check, on)));
  }

  private storedBase(): Promise<Run | null> {
    return this.study.once("stored", async () => (await this.baseResults?.read()) ?? null);
  }

  private async runBase(): Promise<Run> {
    const { base, isolated } = this.request;
    const run = await this.study.runClean(this.study.tree("base", base));
    const isWhole = run.checks.some(hasTests) && !run.checks.some(({ timedOut }) => timedOut);
    if (isWhole && !isolated) await this.study.once("store", async () => this.baseResults?.write(run));
    return run;
  }
}
