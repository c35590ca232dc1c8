import { execFile } from "node:child_process";
import { mkdtemp } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { REPO } from "@/e2e/support/factory";
import { NEW_TEST } from "@/e2e/support/stations";
import { ROUNDS as REPEATS } from "@/lib/proof/flips";
import { median, ms, onPullRequest, timed, withFactory } from "./support";

const ROUNDS = 5;

/** All of the tests on the change, and then the new one on the old code and the new, as often as a proof repeats it. */
const TESTS = `node --test
git worktree add --quiet --detach old main && cp test/empty.test.js old/test
for round in $(seq ${REPEATS}); do
  (cd old && ! node --test test/empty.test.js) &
  node --test test/empty.test.js
  wait $!
done`;

const GREP = "grep -q ', 0)' sum.js";

/** The same change, checks and push, with no sandbox, record or model. */
const plainScript = (checks) => `set -e
git clone --quiet "$URL" . && git checkout --quiet -b "$BRANCH"
echo "$FIXED" > sum.js && echo "$TEST" > test/empty.test.js
git add --all && git -c user.name=plain -c user.email=plain@localhost commit --quiet -m "Sum an empty list to 0"
${checks}
git push --quiet origin "$BRANCH"`;

const cloneUrl = ({ hub, tokens }) => `${hub.url.replace("//", `//x:${tokens.maintainer}@`)}/${REPO}.git`;

export async function inNewFolder(factory, script, variables = {}) {
  const cwd = await mkdtemp(path.join(factory.folder, "plain-"));
  const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null", URL: cloneUrl(factory), ...variables };
  await promisify(execFile)("bash", ["-c", script], { cwd, env });
}

async function byScript(factory, checks, BRANCH) {
  const FIXED = "export const sum = (values) => values.reduce((a, b) => a + b, 0);";
  await inNewFolder(factory, plainScript(checks), { BRANCH, FIXED, TEST: NEW_TEST.input.content });
  await factory.github("POST /pulls", { head: BRANCH, base: "main", title: "Sum an empty list to 0", draft: true });
}

function againstScript(what, check, checks) {
  const options = { env: { FACTORY_CHECK_COMMAND: check }, settings: { repos: { [REPO]: { summaries: false } } } };
  return withFactory(options, async (factory) => {
    let opened = Promise.withResolvers();
    onPullRequest(factory, () => opened.resolve());
    const [ours, plain] = [[], []];
    // The first round warms both up, and is not counted.
    for (let round = 0; round <= ROUNDS; round++) {
      const issue = await factory.file();
      opened = Promise.withResolvers();
      ours.push(await timed(() => issue.label().then(() => opened.promise)));
      await issue.draft();
      plain.push(await timed(() => byScript(factory, checks, `plain-${round}`)));
    }
    const [figure, baseline] = [median(ours.slice(1)), median(plain.slice(1))];
    return {
      what,
      figure: `${ms(figure)} (${ms(figure - baseline)} more, ${(figure / baseline).toFixed(2)}x)`,
      baseline: ms(baseline),
      target: "at most 2 s more",
      isMet: figure - baseline <= 2000,
    };
  });
}

export const line = async () => [
  await againstScript("Label to pull request, against a plain script", "node --test", TESTS),
  await againstScript("The same with a check that runs no tests", GREP, GREP),
];
