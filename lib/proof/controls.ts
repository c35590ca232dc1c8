import { together } from "@/lib/base/together";
import { altersManifests, type Change, everyEdit, testEdits } from "./change";
import { isPython } from "./change/tokens";
import { commitWith, type Edit } from "./change/trees";
import { READS_FILES } from "./evidence";
import { hasFailed, idOf, type TestResult } from "./results/test";
import type { Study } from "./study";
import { type Run, type Tree, testsOf } from "./tree";

/** Other trees on which a flipped test must do the same, or it was not what the source does that flipped it. */
export interface Control {
  doing: string;
  /** Why there is no evidence, should it refute every test. */
  why: string;
  refuted(suspects: TestResult[], trial: Trial): Promise<TestResult[]>;
}

export interface Trial {
  run(tree: Tree): Promise<Run>;
  passes(test: TestResult, run: Run): boolean;
}

/** The controls that this change calls for. Most call for none. */
export function controlsFor(study: Study, suspects: TestResult[], holdsTests: Set<string | null>): Control[] {
  const { change, locator } = study;
  const ownFiles = new Set(suspects.map((test) => locator.fileOf(test)));
  const keepsManifests = altersManifests(change);
  const inDoubt = change.files
    .filter(({ role, path, isShared }) =>
      role === "manifest" ? !keepsManifests : isShared && !holdsTests.has(path) && !ownFiles.has(path),
    )
    .map(({ path }) => path);
  const mayRead = change.tests.some(
    ({ path, after }) => (ownFiles.has(path) || !holdsTests.has(path)) && READS_FILES.test(after),
  );
  return [
    // An upgraded dependency can flip a test by itself, whatever was done to the source beside it.
    keepsManifests && {
      doing: "Running them on the old code with the change's manifests",
      why: "the changed tests pass on the old source too, once it has the change's manifests",
      refuted: passingOn(study, "manifests", testEdits(change, true)),
    },
    inDoubt.length > 0 && {
      doing: `Running them on the old code with its own ${inDoubt[0]}`,
      why: `the changed tests pass on the old source too, so long as it has its own \`${inDoubt[0]}\``,
      refuted: passingOn(
        study,
        "own",
        testEdits(change, false).filter(({ path }) => !inDoubt.includes(path)),
      ),
    },
    mayRead && {
      doing: "Running them with each side's lines in comments on the other, since they read files",
      why: "the changed tests read the source as text. To earn `proven`, add a test that runs it",
      refuted: readingText(study),
    },
  ].filter((control) => control !== false);
}

const passingOn =
  (study: Study, purpose: string, edits: Edit[]): Control["refuted"] =>
  async (suspects, { run, passes }) => {
    const commit = await commitWith(study.context.repository, study.change.base, edits);
    const control = await run(study.tree(purpose, commit));
    return suspects.filter((test) => passes(test, control));
  };

/** A comment changes nothing for a test that runs the source. It moves the two trees, so it must come last. */
const readingText =
  (study: Study): Control["refuted"] =>
  async (suspects, { run, passes }) => {
    const { change, context, oldCode, newCode } = study;
    async function runWith(tree: Tree, edits: Edit[], side: "old" | "current") {
      await tree.moveTo(await commitWith(context.repository, change.base, withComments(study, edits, side)));
      return run(tree);
    }
    const [old, current] = await together([
      runWith(oldCode, testEdits(change, !altersManifests(change)), "old"),
      runWith(newCode, everyEdit(change), "current"),
    ]);
    return suspects.filter((test) => {
      const result = testsOf(current).get(idOf(test));
      return passes(test, old) || (result && hasFailed(result) && !result.neverRan);
    });
  };

/** Ends each changed file of one side with a comment that holds the lines which only the other side has. */
function withComments({ change, patches }: Study, edits: Edit[], side: "old" | "current"): Edit[] {
  const commented = commentable(change).flatMap((file) => {
    const { path, before, after } = file;
    const patch = patches.find((each) => each.path === path || each.oldPath === path);
    const lines = (side === "old" ? patch?.added : patch?.removed)?.join("\n") ?? "";
    const comment = isPython(path)
      ? `r'''\n${lines.replaceAll("'''", '"""')}\n'''`
      : `/*\n${lines.replace(/\*(?=\/)|\/(?=\*)/g, "$& ")}\n*/`;
    const text = edits.find((edit) => edit.path === path)?.text ?? (side === "old" ? before : after);
    return file[side] ? [{ path, mode: file[side].mode, text: `${text}\n${comment}\n` }] : [];
  });
  return [...edits.filter(({ path }) => !commented.some((each) => each.path === path)), ...commented];
}

const commentable = ({ files }: Change) =>
  files.filter(
    ({ role, isText, path }) => role === "source" && isText && /\.(?:[cm]?[jt]sx?|py|go|rs|java)$/.test(path),
  );
