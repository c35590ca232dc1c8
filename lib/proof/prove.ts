import type { CheckResult, Proof, ProofWarning } from "@/db/schema";
import { changedFiles, filesAt, readBlob } from "@/lib/courier/mirror";
import { type FilePatch, patchesOf } from "@/lib/courier/patch";
import type { RunContext } from "@/lib/runs/context";
import { sandboxes } from "@/lib/sandbox";
import type { Sandbox } from "@/lib/sandbox/types";
import { maskDeep } from "@/lib/text/mask";
import { isHandover, once, sandboxOnce } from "@/lib/workspace/handover";
import { readManifest } from "@/lib/workspace/manifest";
import { openWorkspace, runSetup, setupCommandFor } from "@/lib/workspace/open";
import { script } from "@/lib/workspace/script";
import { type Check, runCheck, toCheckResult } from "./check";
import { isInlineTest, isTestFile } from "./test-files";
import { checked, type Judgement, judgeFailure, judgeTests, passed } from "./verdict";
import { findWeakening, type ManifestPair } from "./weakening";

export interface Subject {
  base: string;
  commit: string;
  /** Used only when neither the operator nor the base commit names a check. */
  analystCommand: string | null;
}

/** The operator's checks, else the base commit's own. The candidate has no say. */
export async function checksFor({ run, settings }: RunContext, base: string): Promise<Check[]> {
  if (settings.checks.length > 0) return settings.checks;
  const { checkCommand } = await readManifest(run.repo, base);
  return checkCommand ? [{ name: "test", command: checkCommand }] : [];
}

/** Runs the checks on a commit, and its tests on the code before it. No model takes part. */
export async function prove(context: RunContext, subject: Subject): Promise<Proof> {
  const { base, commit, analystCommand } = subject;
  const { repo } = context.run;
  const known = await checksFor(context, base);
  const checks = known.length > 0 || !analystCommand ? known : [{ name: "test", command: analystCommand }];
  const patches = await patchesOf(repo, base, commit);
  const warnings = await weakeningBetween(repo, base, commit, checks);
  const changes = await changedFiles(repo, base, commit);
  const changedTests = changes
    .filter(({ path, status }) => status !== "deleted" && isTestFile(path))
    .map(({ path }) => path);
  const ceiling = whyUnprovable({ isAnalysts: known.length === 0, warnings, changedTests, patches });

  const bench = new Bench(context, subject, await setupCommandFor(context, base), warnings);
  const judgement: Judgement =
    checks.length > 0
      ? await bench.closingAfter(bench.judge(checks, changedTests, ceiling))
      : {
          verdict: "unchecked",
          reason: "There is no check command. Set FACTORY_CHECK_COMMAND, or the repository's checks in the settings.",
        };
  return maskDeep({ ...judgement, commit, base, changedTests, checks: bench.results, warnings });
}

export async function weakeningBetween(
  repo: string,
  from: string,
  to: string,
  checks: Check[],
): Promise<ProofWarning[]> {
  const patches = await patchesOf(repo, from, to);
  const [before, after] = await Promise.all([filesAt(repo, from), filesAt(repo, to)]);
  const manifests: ManifestPair[] = [];
  for (const { path } of patches.filter((patch) => /(?:^|\/)package\.json$/.test(patch.path))) {
    const [old, current] = [before.get(path), after.get(path)];
    if (old)
      manifests.push({ path, before: await readBlob(repo, old), after: current ? await readBlob(repo, current) : "" });
  }
  return findWeakening(
    patches,
    checks.map(({ command }) => command),
    manifests,
  );
}

function whyUnprovable(facts: {
  isAnalysts: boolean;
  warnings: ProofWarning[];
  changedTests: string[];
  patches: FilePatch[];
}) {
  if (facts.isAnalysts) return "their command is the analyst's and not the repository's";
  if (facts.warnings.some(({ kind }) => kind === "test_script_changed"))
    return "the change alters how the tests are run";
  if (facts.changedTests.length > 0) return null;
  if (facts.patches.some(({ added }) => added.some(isInlineTest)))
    return "its tests are inside the files that they test, and cannot be run on the old code";
  return "the change adds or alters no test";
}

/** The two sandboxes of one proof, and everything that was run in them. */
class Bench {
  readonly results: CheckResult[] = [];
  private readonly opened: Sandbox[] = [];

  constructor(
    private readonly context: RunContext,
    private readonly subject: Subject,
    private readonly setup: string | undefined,
    private readonly warnings: ProofWarning[],
  ) {}

  async judge(checks: Check[], changedTests: string[], ceiling: string | null): Promise<Judgement> {
    const candidate = await this.open("candidate");
    const failing = candidate ? await this.confirmedFailures(candidate, checks) : [];
    if (candidate && failing.length === 0 && ceiling) return checked(ceiling);

    const base = await this.open("base");
    if (!candidate) {
      if (base) return { verdict: "failed", reason: "The change makes the setup command fail." };
      return { verdict: "unchecked", reason: "The setup command fails here, with or without the change." };
    }
    if (failing.length > 0) {
      const same = checks.filter(({ name }) => failing.some((result) => result.name === name));
      return judgeFailure(failing, base ? await this.run(base, same, "base") : []);
    }
    if (!base || !(await this.run(base, checks, "base")).every(passed)) {
      return checked("they were already failing without the change, so a failure there would prove nothing");
    }
    const overlay =
      'git --literal-pathspecs checkout --quiet "$COMMIT" --pathspec-from-file="$SCRATCH/tests" --pathspec-file-nul';
    await once(this.context, `${base.name}:overlay`, async () => {
      await base.writeFile(`${base.scratch}/tests`, changedTests.join("\0"));
      await script(base, overlay, { COMMIT: this.subject.commit }, this.context.signal);
    });
    return judgeTests(await this.run(base, checks, "base_with_tests"));
  }

  /** At a hand-over the sandboxes stay, since a check is still running in one. */
  async closingAfter(judging: Promise<Judgement>): Promise<Judgement> {
    const failure = await judging.catch((error) => error);
    if (!isHandover(failure)) await Promise.all(this.opened.map(({ name }) => sandboxes().delete(name)));
    return judging;
  }

  /** Setup runs again on the commit itself, since it may build the code. Null when it fails. */
  private async open(on: "candidate" | "base"): Promise<Sandbox | null> {
    const { base, commit } = this.subject;
    const checkout = { base, commit: on === "base" ? base : commit, branch: "proof", also: [commit] };
    const sandbox = await sandboxOnce(this.context, `proof:${commit}:${on}`, () =>
      openWorkspace(this.context, checkout),
    );
    this.opened.push(sandbox);
    if (!this.setup) return sandbox;
    const result = await runSetup(this.context, sandbox, this.setup);
    if (result.exitCode === 0) return sandbox;
    this.results.push(toCheckResult({ name: "setup", command: this.setup }, on, result));
    return null;
  }

  private async run(sandbox: Sandbox, checks: Check[], on: CheckResult["on"]): Promise<CheckResult[]> {
    const results: CheckResult[] = [];
    for (const check of checks) {
      const key = `${sandbox.name}:check:${this.results.length + results.length}`;
      results.push(await once(this.context, key, () => runCheck(this.context, sandbox, check, on)));
    }
    this.results.push(...results);
    return results;
  }

  /** A check gets one rerun, so that a flaky test does not cost a revision. */
  private async confirmedFailures(sandbox: Sandbox, checks: Check[]): Promise<CheckResult[]> {
    const first = await this.run(sandbox, checks, "candidate");
    const reruns = await this.run(
      sandbox,
      checks.filter((_, index) => first[index]?.exitCode !== 0),
      "candidate",
    );
    for (const { name } of reruns.filter(passed)) {
      this.warnings.push({
        kind: "flaky",
        path: null,
        message: `${name} failed once and passed when it was run again.`,
      });
    }
    return reruns.filter((result) => !passed(result));
  }
}
