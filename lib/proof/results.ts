import { stripVTControlCharacters } from "node:util";
import { XMLParser } from "fast-xml-parser";

/** A failure is a test that ran and found the code wrong. A load error is a test that never got to run. */
export interface TestResults {
  failedTests: string[];
  loadErrors: string[];
}

interface Failure {
  name: string;
  /** What the runner said about it. */
  detail: string;
  /** The runner itself says that no test ran here. */
  neverRan?: boolean;
}

const COULD_NOT_LOAD =
  /ERR_MODULE_NOT_FOUND|Cannot find (?:module|package)|does not provide an export named|\b(?:ModuleNotFoundError|ImportError)\b/;
// Node's runner reports a file that would not load as a failed test named after the file.
const FILE_NAME = /^(?:\/.*|\S+)\.[cm]?[jt]sx?$/;

function sorted(failures: Failure[]): TestResults {
  const isLoadError = ({ neverRan, detail }: Failure) => neverRan || COULD_NOT_LOAD.test(detail);
  const names = (list: Failure[]) => list.map(({ name }) => name.trim().slice(0, 300));
  return {
    failedTests: names(failures.filter((failure) => !isLoadError(failure))),
    loadErrors: names(failures.filter(isLoadError)),
  };
}

/** Each match, with the text from it up to the next. */
function sections(output: string, pattern: RegExp): [match: RegExpExecArray, detail: string][] {
  const matches = [...output.matchAll(pattern)];
  return matches.map((match, index) => [match, output.slice(match.index, matches[index + 1]?.index).slice(0, 3000)]);
}

function tap(output: string): Failure[] {
  const failures: Failure[] = [];
  let group = "";
  for (const [[, comment, verdict, title = ""], detail] of sections(
    output,
    /^ *(?:# (.*)|(ok|not ok)\b *\d* *(?:- )?(.*))$/gm,
  )) {
    // tape names an assertion by its kind, and gives the name of its test in a comment above.
    if (comment !== undefined) group = comment.startsWith("Subtest:") ? "" : comment;
    if (verdict !== "not ok" || /(?<!\\)# *(?:todo|skip)/i.test(title) || detail.includes("subtestsFailed")) continue;
    const name = title.replace(/ # time=.*/, "");
    const isAssertion = group && /^\s+operator:/m.test(detail) && !detail.includes("duration_ms");
    failures.push({
      name: isAssertion ? `${group}: ${name}` : name,
      detail,
      neverRan: FILE_NAME.test(name) || detail.includes("hookFailed"),
    });
  }
  return failures;
}

function nodeSpec(output: string): Failure[] {
  const summaries = output.split("✖ failing tests:").slice(1);
  return summaries
    .flatMap((summary) => sections(summary, /^test at .*\n✖ (.+?)(?: \([\d.]+ms\))?$/gm))
    .map(([[, name = ""], detail]) => ({ name, detail, neverRan: FILE_NAME.test(name) }));
}

const vitest = (output: string): Failure[] =>
  sections(output, /^ FAIL {2}(.+?)( \[ .+ \])?$/gm).map(([[, name = "", wholeFile], detail]) => ({
    name,
    detail,
    neverRan: Boolean(wholeFile),
  }));

function jest(output: string): Failure[] {
  if (!/^Test Suites: /m.test(output)) return [];
  const [report = ""] = output.split("Summary of all failing tests");
  return sections(report, /^ {2}● (.+)$/gm)
    .filter(([[, name]]) => name !== "Console")
    .map(([[, name = ""], detail]) => ({ name, detail, neverRan: name === "Test suite failed to run" }));
}

function mocha(output: string): Failure[] {
  const summary = output.split(/^ {2}\d+ failing$/m)[1] ?? "";
  return sections(summary, /^ {2}\d+\) ((?:.*\n){0,8}?.*):$/gm).map(([[, name = ""], detail]) => ({
    name: name.replace(/\s*\n\s*/g, " "),
    detail,
    neverRan: /"(?:before|after) (?:all|each)" hook/.test(name),
  }));
}

const unittest = (output: string): Failure[] =>
  sections(output, /^={70}\n(?:FAIL|ERROR): (.+)$/gm).map(([[, name = ""], detail]) => ({
    name,
    detail,
    neverRan: /_FailedTest|^setUp(?:Class|Module)/.test(name),
  }));

const pytest = (output: string): Failure[] =>
  sections(output.split("short test summary info")[1] ?? "", /^(FAILED|ERROR) (.+?)(?: - .*)?$/gm).map(
    ([[, kind, name = ""], detail]) => ({
      name,
      detail,
      neverRan: kind === "ERROR",
    }),
  );

const go = (output: string): Failure[] =>
  [...output.matchAll(/^ *--- FAIL: (\S+)|^FAIL\s+(\S+) \[(?:build|setup) failed\]/gm)].map(
    ([, test, unbuilt = ""]) => ({
      name: test ?? unbuilt,
      detail: "",
      neverRan: !test,
    }),
  );

const cargo = (output: string): Failure[] =>
  [...output.matchAll(/^test (.+) \.\.\. FAILED$|^error: (could not compile `.+?`)/gm)].map(
    ([, test, unbuilt = ""]) => ({
      name: test ?? unbuilt,
      detail: "",
      neverRan: !test,
    }),
  );

const ADAPTERS = [tap, nodeSpec, vitest, jest, mocha, unittest, pytest, go, cargo];

interface JUnitNode {
  name?: string;
  classname?: string;
  testsuites?: JUnitNode[];
  testsuite?: JUnitNode[];
  testcase?: JUnitNode[];
  failure?: unknown[];
  skipped?: unknown;
  error?: unknown[];
}

function junit(xml: string): Failure[] {
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "",
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  const walk = (node: JUnitNode): Failure[] => [
    ...[...(node.testsuites ?? []), ...(node.testsuite ?? [])].flatMap(walk),
    ...(node.testcase ?? []).flatMap(({ name = "", classname, failure, error, skipped }) => {
      // A test that is marked as still to do is reported as both skipped and failed.
      if (skipped || (!failure && !error)) return [];
      const detail = JSON.stringify(failure ?? error);
      const neverRan = FILE_NAME.test(name) || /collection failure|failed on setup|NoClassDefFoundError/.test(detail);
      return [{ name: classname && classname !== "test" ? `${classname}: ${name}` : name, detail, neverRan }];
    }),
  ];
  try {
    return walk(parser.parse(xml));
  } catch {
    // A runner that was killed leaves half a report. Its exit code still counts.
    return [];
  }
}

/** Names what failed, from the JUnit reports that a check wrote or else from what it printed. */
export function readResults(output: string, reports: string[] = []): TestResults {
  const reported = reports.flatMap(junit);
  if (reported.length > 0) return sorted(reported);
  const text = stripVTControlCharacters(output).replaceAll("\r\n", "\n");
  return sorted(ADAPTERS.flatMap((adapter) => adapter(text)));
}
