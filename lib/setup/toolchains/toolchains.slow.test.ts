import { afterAll, describe, expect, test } from "vitest";
import { LANGUAGES, openProofs, packageJson, widgetIn } from "@/e2e/support/proofs";

// npm, Bun, pip, Go, Cargo and Maven are run for real by the slow tests of lib/proof. These are the rest.
const proofs = openProofs();
afterAll(proofs.close);

const inside = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

/** The new test first runs `needs`, which works only if the set-up did. */
async function expectProven(language, files, needs, folder = ".") {
  const { source, fix, tests, equal } = LANGUAGES[language];
  const base = { ...files, ...inside(folder, { ...source(), ...tests({ even: equal(4, 2) }) }) };
  const change = { ...source(fix), ...tests({ even: equal(4, 2), odd: needs + equal(5, 3) }) };
  const proof = await proofs.prove(base, inside(folder, change));
  expect(proof.verdict, JSON.stringify(proof, null, 1)).toBe("proven");
}

const ODD = { devDependencies: { "is-number": "7.0.0" } };
const NEEDS_ODD = 'require("is-number"); ';
const PYPROJECT = '[project]\nname = "widget"\nversion = "1"\nrequires-python = ">=3.9"\n';

describe.concurrent("with nothing configured, a fix is proven under", () => {
  test.for([
    ["pnpm", "pnpm -r run test", {}],
    ["Turborepo", "turbo run test", { turbo: "^2" }],
  ])("%s, in a workspace whose first package is red", ([, command, devDependencies]) =>
    expectProven(
      "javascript",
      {
        "package.json": JSON.stringify({
          packageManager: "pnpm@10.33.0",
          scripts: { pretest: "pnpm run build", build: "mkdir built", test: command },
          devDependencies,
        }),
        "pnpm-workspace.yaml": "packages: [packages/*]",
        "turbo.json": JSON.stringify({ concurrency: "1", tasks: { test: { dependsOn: [] } } }),
        "packages/a/package.json": packageJson("node --test", { name: "a" }),
        "packages/a/a.test.js": 'require("node:test")("red", () => require("node:assert").fail());',
        "packages/half/package.json": packageJson("node --test", { ...ODD, dependencies: { a: "workspace:*" } }),
      },
      `${NEEDS_ODD}fs.statSync("../../built"); assert.notEqual(process.env.TERM, "dumb"); `,
      "packages/half",
    ),
  );

  test("a Go module inside another", () =>
    expectProven("go", { ...widgetIn("go"), "inner/go.mod": "module example.com/inner\n\ngo 1.21\n" }, "", "inner"));

  test.for(["1.22.22", "4.9.2"])("Yarn %s", (version) =>
    expectProven(
      "javascript",
      { "package.json": packageJson("node --test", { ...ODD, packageManager: `yarn@${version}` }) },
      NEEDS_ODD,
    ),
  );

  test("a version of Node that has to be fetched", () =>
    expectProven(
      "javascript",
      { "package.json": packageJson("node --test"), ".nvmrc": "22\n" },
      "assert.match(process.version, /^v22/); ",
    ));

  test("uv, with a test group", () =>
    expectProven(
      "python",
      {
        "pyproject.toml": `${PYPROJECT}[tool.uv]\npackage = false\n[dependency-groups]\ntest = ["six"]\n`,
        "conftest.py": "",
      },
      "import six; ",
    ));

  test("Poetry", () =>
    expectProven(
      "python",
      {
        "pyproject.toml": `${PYPROJECT}[tool.poetry]\npackage-mode = false\n[tool.poetry.group.test.dependencies]\nsix = "^1.16"\n`,
        "conftest.py": "",
      },
      "import six; ",
    ));

  test("Gradle", () =>
    expectProven(
      "java",
      {
        "build.gradle":
          'plugins { id "java" }\nrepositories { mavenCentral() }\ndependencies { testImplementation "junit:junit:4.13.2" }\n',
        ".gitignore": "build\n.gradle\n",
      },
      "",
    ));
});

test("a toolchain that cannot be had is named, and the change is not blamed", async () => {
  const { source, fix, tests, equal, files } = LANGUAGES.javascript;
  const proof = await proofs.prove(
    { ...files, ".nvmrc": "999", ...source(), ...tests({ even: equal(4, 2) }) },
    { ...source(fix), ...tests({ odd: equal(5, 3) }) },
  );
  expect(proof).toMatchObject({ verdict: "unchecked", reason: expect.stringMatching(/needs node 999.*Install it/) });
});
