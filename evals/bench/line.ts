import { execFile } from "node:child_process";
import { mkdtemp } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { REPO } from "@/e2e/support/factory";
import { NEW_TEST } from "@/e2e/support/stations";
import { ROUNDS as REPEATS } from "@/lib/proof/flips";
import { median, ms, onPullRequest, timed, withFactory } from "./support";

const ROUNDS = 5;
const OPTIONS = {
  env: { FACTORY_CHECK_COMMAND: "node --test" },
  settings: { repos: { [REPO]: { summaries: false } } },
};

/**
 * The same change, push and runs of the tests, with no sandbox, record or model: all of them on the change, and then
 * the new one on the old code and the new, side by side, as often as a proof repeats it.
 */
const PLAIN = `set -e
git clone --quiet "$URL" . && git checkout --quiet -b "$BRANCH"
echo "$FIXED" > sum.js && echo "$TEST" > test/empty.test.js
git add --all && git -c user.name=plain -c user.email=plain@localhost commit --quiet -m "Sum an empty list to 0"
node --test
git worktree add --quiet --detach old main && cp test/empty.test.js old/test
for round in $(seq ${REPEATS}); do
  (cd old && ! node --test test/empty.test.js) &
  node --test test/empty.test.js
  wait $!
done
git push --quiet origin "$BRANCH"`;

const cloneUrl = ({ hub, tokens }) => `${hub.url.replace("//", `//x:${tokens.maintainer}@`)}/${REPO}.git`;

export async function inNewFolder(factory, script, variables = {}) {
  const cwd = await mkdtemp(path.join(factory.folder, "plain-"));
  const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null", URL: cloneUrl(factory), ...variables };
  await promisify(execFile)("bash", ["-c", script], { cwd, env });
}

async function byScript(factory, BRANCH) {
  const FIXED = "export const sum = (values) => values.reduce((a, b) => a + b, 0);";
  await inNewFolder(factory, PLAIN, { BRANCH, FIXED, TEST: NEW_TEST.input.content });
  await factory.github("POST /pulls", { head: BRANCH, base: "main", title: "Sum an empty list to 0", draft: true });
}

export const line = () =>
  withFactory(OPTIONS, async (factory) => {
    let opened = Promise.withResolvers();
    onPullRequest(factory, () => opened.resolve());
    const [ours, plain] = [[], []];
    // The first round warms both up, and is not counted.
    for (let round = 0; round <= ROUNDS; round++) {
      const issue = await factory.file();
      opened = Promise.withResolvers();
      ours.push(await timed(() => issue.label().then(() => opened.promise)));
      await issue.draft();
      plain.push(await timed(() => byScript(factory, `plain-${round}`)));
    }
    const [figure, baseline] = [median(ours.slice(1)), median(plain.slice(1))];
    return [
      {
        what: "Label to pull request, against a plain script",
        figure: `${ms(figure)} (${ms(figure - baseline)} more, ${(figure / baseline).toFixed(2)}x)`,
        baseline: ms(baseline),
        target: "at most 2 s more",
        isMet: figure - baseline <= 2000,
      },
    ];
  });
