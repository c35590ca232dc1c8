import type { FlippedTest } from "@/db/schema";
import { oneLine } from "@/lib/base/text/clip";
import { together } from "@/lib/base/together";
import { controlsFor, type Trial } from "./controls";
import type { Doubt } from "./evidence";
import { testsUsing } from "./helpers";
import type { Selection } from "./locate";
import { hasFailed, idOf, labelOf, type TestResult } from "./results/test";
import type { Study } from "./study";
import { type Run, testsOf } from "./tree";

/**
 * How often a test must fail on the old code and pass on the new, after passing in the whole suite. One that fails half
 * of the time does all that once in 2^11 = 2,048 proofs.
 */
export const ROUNDS = 5;

export interface Flips {
  flipped: FlippedTest[];
  /** When none flipped: why, and what would earn `proven`. */
  why: string;
  flaky: TestResult[];
  /** The first run on the old code, or the first that showed a flip. */
  onOldCode: Run;
  /** The changed tests, if the runner ran them alone as it does in the whole suite. */
  selection: Selection | null;
}

interface Pair {
  old: Run;
  current: Run;
}

const countOf = (run: Run) =>
  run.checks.reduce((sum, { unnamedPasses, tests }) => sum + unnamedPasses + tests.length, 0);

/** A runner that only counts its passes is believed if it is green, and ran no fewer tests than it did on the old code. */
function passes(test: TestResult, run: Run, onOldCode: Run): boolean {
  const result = testsOf(run).get(idOf(test));
  if (result) return result.outcome === "passed";
  return (
    run.checks.some(({ unnamedPasses, exitCode }) => unnamedPasses > 0 && exitCode === 0) &&
    countOf(run) >= countOf(onOldCode)
  );
}

/** Finds the tests that fail on the old code for what it does, and pass on the new. Both sides always get the same runs. */
export async function findFlips(study: Study, candidate: Run, base: Run, unsteady: Set<string>): Promise<Flips> {
  const { locator, doubtOf, change } = study;
  const all = [...testsOf(candidate).values()];
  const changed = all.filter((test) => locator.isChanged(test));
  /** Tests that were seen to pass on the old code, or to fail on the new. */
  const refuted = new Set(unsteady);
  const doubts: Doubt[] = [];
  let wasRedAlready = false;

  async function runBoth(selection: Selection | null): Promise<Pair> {
    const [old, current] = await together(
      [study.oldCode, study.newCode].map((tree) => study.runTests(tree, candidate, selection)),
    );
    const pair = { old, current } as Pair;
    for (const [id, { outcome }] of testsOf(pair.old)) if (outcome === "passed") refuted.add(id);
    for (const [id, test] of testsOf(pair.current)) if (hasFailed(test)) refuted.add(id);
    return pair;
  }

  const flipsIn = ({ old, current }: Pair, test: TestResult) => {
    const failure = testsOf(old).get(idOf(test));
    const isEvidence = failure && hasFailed(failure) && !doubtOf(failure, locator.bodyOf(failure));
    // A name that differs only on the old code is not made at run time, and so is another test's.
    const isAnother = failure?.isRenamed && !testsOf(current).get(idOf(test))?.isRenamed;
    return isEvidence && !isAnother && !refuted.has(idOf(test)) && passes(test, current, old);
  };

  function suspectsIn(pair: Pair): TestResult[] {
    const failed = [...testsOf(pair.old).values()].filter(hasFailed);
    doubts.push(
      ...failed.flatMap((test) => (refuted.has(idOf(test)) ? [] : (doubtOf(test, locator.bodyOf(test)) ?? []))),
    );
    return failed.filter((test) => {
      if (!flipsIn(pair, test) || !passes(test, candidate, pair.old)) return false;
      // A test that is as it was counts only if the change's fixtures or helpers are what made it fail.
      const wasRed = base.isUnbuilt || testsOf(base).get(idOf(test))?.outcome === "failed";
      wasRedAlready ||= wasRed;
      return !wasRed || locator.isAltered(test);
    });
  }

  const sawAll = ({ current }: Pair, tests: TestResult[]) => tests.every((test) => testsOf(current).has(idOf(test)));

  await study.say("Running the changed tests on the old code");
  const wanted =
    changed.length > 0
      ? changed
      : await testsUsing(
          study,
          change.tests.map(({ path }) => path),
          all,
        );
  let selection = locator.select(wanted, all);
  let pair = await runBoth(selection);
  const runsAlone =
    selection && wanted.every((test) => testsOf(pair.current).get(idOf(test))?.outcome === test.outcome);
  const reliable = runsAlone ? selection : null;
  let suspects = suspectsIn(pair);
  const holdsTests = new Set(changed.map((test) => locator.fileOf(test)));
  const changesSupport = change.files.some(
    ({ role, path, current }) => role === "test" && current && !holdsTests.has(path),
  );
  if (suspects.length === 0 && selection && !pair.old.isUnbuilt && (changesSupport || !sawAll(pair, changed))) {
    await study.say("Running every test on the old code, since any may use the changed fixtures or helpers");
    pair = await runBoth(null);
    suspects = suspectsIn(pair);
  }
  const first = pair;

  const flaky: TestResult[] = [];
  let canSelect = true;
  if (suspects.length > 0) await study.say(`Repeating the tests that flipped, ${ROUNDS} times in all on each side`);
  for (let round = 1; round < ROUNDS && suspects.length > 0; round++) {
    selection = canSelect ? locator.select(suspects, all) : null;
    const again = await runBoth(selection);
    if (selection && !suspects.some((test) => testsOf(again.current).has(idOf(test)))) {
      [canSelect, round] = [false, round - 1];
      continue;
    }
    const lost = suspects.filter((test) => !flipsIn(again, test));
    // Among many flaky tests one would be lucky, so the count starts again whenever one is found out.
    if (lost.length > 0) round = -1;
    flaky.push(...lost);
    suspects = suspects.filter((test) => !lost.includes(test));
  }

  let refutation: string | undefined;
  for (const { doing, why, refuted } of controlsFor(study, suspects, holdsTests)) {
    if (suspects.length === 0) break;
    await study.say(doing);
    const trial: Trial = {
      run: (tree) => study.runTests(tree, candidate, selection),
      passes: (test, run) => passes(test, run, first.old),
    };
    const lost = await refuted(suspects, trial);
    suspects = suspects.filter((test) => !lost.includes(test));
    refutation = why;
  }

  const flipped = suspects.map((test) => ({
    name: oneLine(labelOf(test), 300),
    path: locator.fileOf(test),
    failure: gistOf(test.message ?? ""),
  }));
  const why = refutation ?? explain({ first, doubts, isFlaky: flaky.length > 0, wasRedAlready, candidate, changed });
  return { flipped, why, flaky, onOldCode: first.old, selection: reliable };
}

/** The part of a failure that says what went wrong, on one line. */
export function gistOf(message: string): string {
  const [, tapError] = /^ *stack: [|>]-?\n *(.*)/m.exec(message) ?? [];
  const tapValues = message.match(/^ *(?:expected|actual|wanted|found): +\S.*|^ +[-+](?![-+]).+/gm);
  if (/^ *---$/m.test(message))
    return oneLine([message.split("\n")[0], ...(tapValues ?? [tapError])].join(" ").replace(/^threw /, ""), 200);
  const said = message
    .replace(/^Traceback[\s\S]*\n(?=[\w.]+(?:Error|Exception)\b)|^thread '.*panicked at .*:\d+:\d+:\n/m, "")
    .split(/^\s*(?:at |❯ |E {3}|goroutine \d|note: run with|\S+\.py:\d+: )/m)[0];
  return oneLine(said || message, 200);
}

function explain(facts: {
  first: Pair;
  doubts: Doubt[];
  isFlaky: boolean;
  wasRedAlready: boolean;
  candidate: Run;
  changed: TestResult[];
}): string {
  const { first, doubts, candidate, changed } = facts;
  const earn = "To earn `proven`, add a test that uses only what the old code already has, and fails there";
  if (facts.isFlaky)
    return "the tests that failed on the old code did not do the same every time. To earn `proven`, remove what is random in them";
  const missing = doubts.find((doubt) => doubt.kind === "missing");
  if (missing)
    return `on the old code the changed tests fail only because ${missing.name ? `\`${missing.name}\`` : "a name that they use"} is not there. ${earn}`;
  if (doubts.some(({ kind }) => kind === "text"))
    return "the changed tests read the source as text. To earn `proven`, add a test that runs it";
  if (first.old.isUnbuilt) return `the old code does not build with the changed tests. ${earn}`;
  if (doubts.length > 0) return `the changed tests do not load without the change, so they never ran there. ${earn}`;
  if (facts.wasRedAlready)
    return "the tests that it fixes were there already, and it adds or alters none that fails without it";
  if (countOf(candidate) === 0)
    return "they name no test, so none can be followed onto the old code. To earn `proven`, have the check print TAP or write JUnit XML";
  if (countOf(first.old) === 0) return `without the change the check fails before any test runs. ${earn}`;
  if (changed.some((test) => testsOf(first.current).get(idOf(test))?.outcome === "failed" && !hasFailed(test)))
    return "the changed tests did not pass when they were run again by themselves. To earn `proven`, make them stand alone";
  if (changed.some((test) => test.outcome !== "passed" && testsOf(first.old).get(idOf(test))?.outcome === "failed"))
    return "the tests that fail on the old code are skipped or fail with the change too";
  if (changed.some((test) => test.outcome === "passed" && testsOf(first.old).get(idOf(test))?.outcome !== "passed"))
    return `the changed tests do not run on the old code. ${earn}`;
  if (changed.length === 0 && candidate.checks.every(({ unnamedPasses }) => unnamedPasses === 0))
    return "no test in a changed file ran, and the others pass without the change too. To earn `proven`, add one that the checks run, and that fails on the old code";
  return "the changed tests pass without the change too. To earn `proven`, add one that fails on the old code";
}
