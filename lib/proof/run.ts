import { readFileSync } from "node:fs";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { CheckResult } from "@/db/schema";
import { head, oneLine, tailWithFailure } from "@/lib/base/text/clip";
import { maskCredentials } from "@/lib/base/text/mask";
import { shell } from "@/lib/sandbox/exec";
import type { CommandResult, Sandbox } from "@/lib/sandbox/types";
import type { SetupContext } from "@/lib/setup/context";
import { type Check, inFolder, quote, type Recipe } from "@/lib/setup/recipe";
import type { Selection } from "./locate";
import { readResults } from "./results";
import { hasFailed, labelOf, type TestResult } from "./results/test";

/** The exit code of a check whose services did not start; `sysexits.h` calls it "unavailable". */
export const SERVICES_FAILED = 69;

const OUTPUT_CHARS = 6000;
const NAMED_FAILURES = 500;
const REPORT_BYTES = 200 * 1024 * 1024;
/** Linux takes no longer value in the environment. A longer selection is dropped, and everything runs. */
const VARIABLE_CHARS = 100_000;

/** One check, run once. */
export interface CheckRun extends Check, Pick<CheckResult, "exitCode" | "timedOut" | "durationMs" | "outputTail"> {
  tests: TestResult[];
  unnamedPasses: number;
  /** Steps of the command that failed and are no test runner, such as a linter. */
  redSteps: string[];
}

export interface RunOptions {
  /** Leaves out linters, and stops at a failed step unless it is among `redSteps`. */
  testsOnly?: { redSteps: string[] };
  selection?: Selection | null;
  /** It follows another check of the same run, and keeps what that one made, such as a build. */
  continues?: boolean;
  timeoutMs?: number;
}

const reporter = (name: string) => readFileSync(path.join(process.cwd(), "lib", "proof", "reporters", name), "utf8");

const INSTALL = `
[ -d "$FOREMAN_HOME/python" ] || mkdir -p "$FOREMAN_HOME/python"
cd "$FOREMAN_HOME"
printf %s "$STEPS" > steps.sh; printf %s "$WRAP" > wrap.sh; printf %s "$RUN" > run.sh; printf %s "$NODE" > node.cjs
printf %s "$PYTHON" > python/sitecustomize.py
[[ -x steps.sh && -x wrap.sh ]] || chmod +x steps.sh wrap.sh
cd - > /dev/null
unset STEPS WRAP RUN NODE PYTHON
printf %s "$FOREMAN_SELECTION" > "$FOREMAN_HOME/selection.json"
`;

function selecting(selection: Selection, root: string): Record<string, string> | null {
  const { files, others, tests } = selection;
  const ending = (pattern: RegExp) => files.filter((file) => pattern.test(file));
  const each = (words: string[], separator: string) => [...new Set(words)].join(separator);
  const names = tests.map(({ name }) => name).filter((name) => /^[\w:]+(?:\/|$)/.test(name));
  const classes = each(
    ending(/\.(?:java|kt)$/).map((file) => `${path.posix.parse(file).name}*`),
    ",",
  );
  const variables = {
    FOREMAN_SELECTION: JSON.stringify({ files, others }),
    FOREMAN_FILES: files.join("\n"),
    FOREMAN_PYTEST: each(
      others.map((file) => quote(`--ignore${file.endsWith("/**") ? "-glob" : ""}=${root}/${file}`)),
      " ",
    ),
    FOREMAN_GO_FOLDERS: each(
      ending(/\.go$/).map((file) => path.posix.dirname(file)),
      "\n",
    ),
    FOREMAN_GO_RUN:
      ending(/\.go$/).length > 0
        ? `^(${each(
            names.map((name) => name.split("/")[0] ?? ""),
            "|",
          )})$`
        : "",
    FOREMAN_CARGO_TESTS: ending(/\.rs$/).length > 0 ? each(names, " ") : "",
    FOREMAN_MAVEN: classes && `-Dtest=${classes} -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false`,
  };
  return Object.values(variables).every((value) => value.length < VARIABLE_CHARS) ? variables : null;
}

const homeOf = (sandbox: Sandbox) => `${sandbox.scratch}/proof`;

/** Removes what the last run left. A run does this first by itself. */
export async function tidy({ signal, timeoutMs }: SetupContext, sandbox: Sandbox): Promise<void> {
  const script = `${reporter("tidy.sh")}rm -f "$FOREMAN_HOME/began"`;
  await shell(sandbox, script, { env: { FOREMAN_HOME: homeOf(sandbox) }, timeoutMs, signal });
}

/** Runs a check in a built checkout, and reads each test's result. Call it inside `steps.once`. */
export async function runCheck(
  context: SetupContext,
  sandbox: Sandbox,
  recipe: Recipe,
  check: Check,
  { testsOnly, selection, continues, timeoutMs = context.timeoutMs }: RunOptions = {},
): Promise<CheckRun> {
  const own = {
    FOREMAN_HOME: homeOf(sandbox),
    FOREMAN_COLLECTED: `${sandbox.scratch}/collected`,
    FOREMAN_REPORT_BYTES: String(REPORT_BYTES),
  };
  const env = {
    CI: "true",
    ...recipe.env,
    ...own,
    FOREMAN_CHECK: inFolder(recipe, check.command),
    FOREMAN_SERVICES: recipe.services ? inFolder(recipe, recipe.services) : "",
    FOREMAN_TESTS_ONLY: testsOnly ? "1" : "",
    FOREMAN_RED_STEPS: testsOnly?.redSteps.join("\n") ?? "",
    FOREMAN_SELECTION: "null",
    ...(selection && selecting(selection, sandbox.cwd)),
    STEPS: reporter("steps.sh"),
    WRAP: reporter("wrap.sh"),
    RUN: reporter("run.sh"),
    NODE: reporter("node.cjs"),
    PYTHON: reporter("sitecustomize.py"),
  };
  const collect = reporter("collect.sh");
  const start = continues ? "" : `${reporter("tidy.sh")}: > "$FOREMAN_HOME/began"`;
  const script = `${INSTALL}${start}\n(. "$FOREMAN_HOME/run.sh")\nstatus=$?\n${collect}\nexit $status`;
  const result = await context.steps.longShell(sandbox, script, { env, timeoutMs });
  if (result.timedOut || result.passedCap)
    await shell(sandbox, collect, { env: own, timeoutMs: 60_000, signal: context.signal });

  const collected = await sandbox.readFile(own.FOREMAN_COLLECTED, { maxBytes: REPORT_BYTES });
  const parts = maskCredentials(String(collected ?? "")).split("\0");
  const reports = parts.flatMap((text, index) => (index % 2 ? [{ format: parts[index - 1] ?? "", text }] : []));
  const redSteps = [
    ...new Set(
      reports
        .find(({ format }) => format === "steps")
        ?.text.split("\n")
        .filter(Boolean),
    ),
  ];
  const reading = readResults(reports, maskCredentials(result.output), sandbox.cwd);
  const ran = toCheckRun(check, result);
  // Go prints nothing but its report.
  const unprinted = reports.some(({ format }) => format === "go") ? reading.tests.filter(hasFailed).slice(0, 5) : [];
  return {
    ...ran,
    ...reading,
    redSteps,
    // A red step may have been passed over, and Maven is told to go on past a failed test.
    exitCode:
      result.exitCode ||
      Number(redSteps.length > 0 || (/\bmvnw?\b/.test(check.command) && reading.tests.some(hasFailed))),
    outputTail:
      ran.outputTail + unprinted.map((test) => `FAIL: ${labelOf(test)}\n${head(test.message ?? "", 1000)}\n`).join(""),
  };
}

export function toCheckRun({ name, command }: Check, result: CommandResult): CheckRun {
  const { exitCode, durationMs, output } = result;
  // A command that was ended at a cap was cut short, as one that ran out of time is.
  const timedOut = result.timedOut || result.passedCap !== undefined;
  const outputTail = tailWithFailure(maskCredentials(stripVTControlCharacters(output)), /^ *not ok\b/m, OUTPUT_CHARS);
  const nothingRead = { tests: [], unnamedPasses: 0, redSteps: [] };
  return { name, command: maskCredentials(command), exitCode, timedOut, durationMs, outputTail, ...nothingRead };
}

/** What a proof keeps of a run. */
export function toCheckResult(
  { tests, unnamedPasses, redSteps, ...run }: CheckRun,
  on: CheckResult["on"],
): CheckResult {
  const names = (neverRan: boolean) =>
    tests
      .filter((test) => hasFailed(test) && Boolean(test.neverRan) === neverRan)
      .slice(0, NAMED_FAILURES)
      .map((test) => oneLine(labelOf(test), 300));
  const passed = unnamedPasses + tests.filter(({ outcome }) => outcome === "passed").length;
  return { ...run, on, failedTests: names(false), loadErrors: names(true), passed };
}
