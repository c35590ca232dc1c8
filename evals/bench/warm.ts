import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { classified, planned } from "@/e2e/support/stations";
import { inNewFolder } from "./line";
import { median, ms, timed, withFactory } from "./support";

const PACKAGES = 100;
const FILES_EACH = 300;
const ROUNDS = 3;

/** The packages are in the repository, so the cold start pays for no download and is as quick as one can be. */
const SETUP = 'npm install --offline --no-audit --no-fund --no-package-lock --cache "$PWD/.git/npm" ./vendor/*.tgz';

function packagesIn(folder) {
  const root = path.join(folder, "package");
  mkdirSync(root, { recursive: true });
  for (let file = 1; file < FILES_EACH; file++)
    writeFileSync(path.join(root, `${file}.js`), `export const value = ${file};\n`.repeat(80));
  for (let index = 0; index < PACKAGES; index++) {
    writeFileSync(path.join(root, "package.json"), JSON.stringify({ name: `part-${index}`, version: "1.0.0" }));
    execFileSync("tar", ["-czf", `part-${index}.tgz`, "package"], { cwd: folder });
  }
}

const COMMIT_PACKAGES = `set -e
git clone --quiet "$URL" . && mkdir vendor && cp "$FROM"/*.tgz vendor && git add --all
git -c user.name=plain -c user.email=plain@localhost commit --quiet -m "Add packages" && git push --quiet`;

/** From the start of the analyst's stage to its first request, by when it has its own copy of everything. */
async function stationStart(factory) {
  let askedAt = 0;
  function analyst() {
    askedAt = Date.now();
    return planned();
  }
  const issue = await factory.label({ script: { classifier: [classified({ type: "question" })], analyst } });
  const { stages } = await issue.reaches("finished");
  return askedAt - Date.parse(stages.find(({ name }) => name === "analyst").startedAt);
}

export const warm = () =>
  withFactory({ env: { FACTORY_SETUP_COMMAND: SETUP } }, async (factory) => {
    const FROM = path.join(factory.folder, "packages");
    packagesIn(FROM);
    await inNewFolder(factory, COMMIT_PACKAGES, { FROM });
    await stationStart(factory);
    const [warmed, cold] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      warmed.push(await stationStart(factory));
      cold.push(await timed(() => inNewFolder(factory, `git clone --quiet "$URL" . && ${SETUP}`)));
    }
    const [figure, baseline] = [median(warmed), median(cold)];
    return [
      {
        what: "A station's start with 30,000 files installed, against clone and setup",
        figure: `${ms(figure)} (${(baseline / figure).toFixed(1)}x faster)`,
        baseline: ms(baseline),
        target: "3x faster",
        isMet: baseline >= 3 * figure,
      },
    ];
  });
