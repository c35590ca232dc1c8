import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { newCheckout } from "@/e2e/support/plain-checkout";
import { pathFromBytes, pathToBytes } from "@/lib/base/git/paths";
import { repositoryAt } from "@/lib/base/git/repository";
import { shell } from "@/lib/sandbox/exec";
import { createLocalSandboxes } from "@/lib/sandbox/local";
import { buildCheckout, openCheckout } from "./open";
import { recipeSchema } from "./recipe";
import { relocate } from "./snapshot";
import { refuseWorkInSubmodules } from "./submodules";

const folder = mkdtempSync(path.join(tmpdir(), "foreman-setup-"));
const secrets = { ".pyenv/versions/3.99.0/pip.conf": "password", ".cargo/credentials.toml": "password" };
const home = {
  ...secrets,
  ".pyenv/versions/3.99.0/bin/python3": "#!/bin/sh\necho Python 3.99.0-internal",
  ".config/pip/pip.conf": "[global]\nindex-url = https://me:password@pypi.test/simple\n",
  ".cargo/config.toml": '[source]\ncrates-io.replace-with = "own"\nown.registry = "sparse+https://crates.test/"',
  ".m2/settings.xml":
    "<settings><mirrors><mirror><mirrorOf>*</mirrorOf><url>https://maven.test/all</url></mirror></mirrors></settings>",
};
for (const [name, content] of Object.entries(home)) {
  mkdirSync(path.dirname(path.join(folder, "home", name)), { recursive: true });
  writeFileSync(path.join(folder, "home", name), content, { mode: 0o755 });
}
for (const name of ["PYENV_ROOT", "CARGO_HOME", "PIP_INDEX_URL", "UV_DEFAULT_INDEX", "PIP_CONFIG_FILE"])
  delete process.env[name];
Object.assign(process.env, { HOME: path.join(folder, "home"), GOPROXY: "https://go.test,direct" });
const sandboxes = createLocalSandboxes({ root: path.join(folder, "data", "sandboxes") });
afterAll(() => rmSync(folder, { recursive: true, force: true }));

async function open(context, recipe, base, commit = base) {
  const [parsed, checkout] = [recipeSchema.parse(recipe), { base, commit, branch: "work" }];
  const sandbox = await openCheckout(context, parsed, checkout, "test");
  await buildCheckout(context, sandbox, parsed, checkout);
  return { sandbox, sh: async (script) => (await shell(sandbox, script, { timeoutMs: 30_000 })).output.trim() };
}

test.concurrent("dependencies are installed once, and what the install built is not kept", async () => {
  const { commit, contextIn, git } = newCheckout(folder);
  const first = commit({ "src/old.js": "", "package.json": "{}" });
  git("tag", "--annotate", "v1.0.0", "--message", "First");
  const moved = commit({ "src/old.js": null, "src/new.js": "" });
  const install =
    "mkdir -p node_modules/.cache dist; echo >> node_modules/installs; cp src/* dist; cp src/* node_modules/.cache";
  const recipe = { install, reinstall: false, build: "mkdir -p dist; cp src/* dist" };
  const context = contextIn(sandboxes);
  await open(context, recipe, first);
  const { sh } = await open(context, recipe, moved);
  expect(await sh("ls -A dist node_modules; wc -l < node_modules/installs; git status --short; git describe")).toMatch(
    /^dist:\nnew.js\n\nnode_modules:\ninstalls\n *1\nv1.0.0-1-g\w+$/,
  );
  const changed = await open(context, recipe, moved, commit({ "package.json": "{ }" }));
  expect(await changed.sh("wc -l < node_modules/installs")).toBe("2");
});

test.concurrent("a copy at another path reads its own files", async () => {
  const { commit, contextIn } = newCheckout(folder);
  const install =
    "mkdir .venv; touch .venv/pyvenv.cfg; echo /old/box/repo/src > .venv/a.pth; ln -s /old/box/repo/src .venv/link";
  const context = contextIn(sandboxes);
  const { sandbox, sh } = await open(context, { install, reinstall: false }, commit({ "a.txt": "/old/box/repo" }));
  await relocate(context, sandbox, "/old/box/repo");
  expect(await sh("cat .venv/a.pth; readlink .venv/link; cat a.txt")).toBe(
    `${sandbox.cwd}/src\n${sandbox.cwd}/src\n/old/box/repo`,
  );
});

test.concurrent("the host's toolchains and mirrors are used, and its passwords are not", async () => {
  const { commit, contextIn } = newCheckout(folder);
  const { sh } = await open(contextIn(sandboxes), { toolchains: [{ name: "python", version: "3.99" }] }, commit({}));
  expect(
    await sh("python3; echo $PIP_INDEX_URL $UV_DEFAULT_INDEX $GOPROXY $FOREMAN_CARGO_MIRROR $FOREMAN_MAVEN_MIRROR"),
  ).toBe(
    "Python 3.99.0-internal\nhttps://pypi.test/simple https://pypi.test/simple https://go.test/ https://crates.test/ https://maven.test/all",
  );
  expect(await sh(`grep -rs password ${process.env.HOME}`)).toBe("");
});

const PYTHON = path.join(folder, "home/.pyenv/versions/3.99.0/bin/python3");
const NODE = [{ name: "node" }];

test.concurrent.for([
  ["only names another", { toolchains: NODE, build: "true >/dev/null" }, false],
  ["names none", {}, true],
  ["has its path in a command", { toolchains: NODE, build: `echo -I${PYTHON}` }, true],
  ["has its path in a variable", { toolchains: NODE, env: { PYTHON } }, true],
])("a toolchain of the host's, to a recipe that %s", async ([, recipe, isReadable]) => {
  const { commit, contextIn } = newCheckout(folder);
  const { sh } = await open(contextIn(sandboxes), recipe, commit({}));
  expect(await sh(PYTHON)).toMatch(isReadable ? /^Python 3.99/ : /No such file/);
});

test.concurrent("a repository's command cannot write to the shared toolchains", async () => {
  const sandbox = await sandboxes.create("writer");
  expect((await shell(sandbox, `touch ${sandbox.toolchains}/a`, { timeoutMs: 30_000 })).exitCode).toBe(1);
});

test.concurrent("a set-up that fails says what it printed", async () => {
  const { commit, contextIn } = newCheckout(folder);
  await expect(
    open(contextIn(sandboxes), { install: "echo no such package; exit 3" }, commit({})),
  ).rejects.toMatchObject({
    step: "install",
    message: expect.stringMatching(/exited with 3.*FACTORY_SETUP_COMMAND.*\nno such package/),
  });
});

test.concurrent("a set-up that fails is run once for all the sandboxes that wait for it", async () => {
  const { commit, contextIn } = newCheckout(folder);
  const said = [];
  const [context, base] = [{ ...contextIn(sandboxes), progress: (text) => void said.push(text) }, commit({})];
  const opened = await Promise.allSettled([1, 2, 3].map(() => open(context, { install: "exit 4" }, base)));
  expect(opened.map(({ reason }) => reason.step)).toEqual(["install", "install", "install"]);
  expect(said).toEqual(["Installing dependencies: exit 4"]);
});

test.concurrent("a shallow clone with a file name that is not UTF-8 is checked out", async () => {
  const bytes = Buffer.from("caf\xe9.test.js", "latin1");
  const { commit, git, contextIn, repository, folder: origin } = newCheckout(folder);
  const [first, second] = [commit({}), commit({ [pathFromBytes(bytes)]: "text" })];
  const [{ path: name }] = JSON.parse(JSON.stringify(await repository.changedFiles(first, second)));
  expect(pathToBytes(name)).toEqual(bytes);
  git("clone", "--quiet", "--bare", "--depth=1", `file://${origin}`, `${origin}.git`);
  const { sh } = await open({ ...contextIn(sandboxes), repository: repositoryAt(`${origin}.git`) }, {}, second);
  expect(await sh("cat caf*; git rev-list --count HEAD")).toBe("text1");
});

test.concurrent("submodules are filled, a new one stays empty, and work inside one is refused", async () => {
  const [inner, { commit, git, contextIn }] = [newCheckout(folder), newCheckout(folder)];
  inner.commit({});
  inner.commit({ "data.txt": "inner" });
  git("submodule", "add", inner.folder, "vendor/my lib");
  const [context, base] = [contextIn(sandboxes), commit({})];
  const { sandbox, sh } = await open(context, {}, base);
  expect(await sh("cat vendor/*/data.txt; git status --short")).toBe("inner");
  await refuseWorkInSubmodules(sandbox, context.signal);
  await sh("echo more >> 'vendor/my lib/data.txt'");
  await expect(refuseWorkInSubmodules(sandbox, context.signal)).rejects.toThrow("vendor/my lib is a submodule");

  git("submodule", "add", inner.folder, "other");
  expect(await (await open(context, {}, base, commit({}))).sh("ls -A other")).toBe("");
  expect(context.said.join()).toMatch(/submodule other: .* only a person may add/);
});

test.concurrent("a Git LFS file is read as its content, and stored as a pointer", async () => {
  const oid = createHash("sha256").update("large\0").digest("hex");
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 6\n`;
  const { commit, contextIn } = newCheckout(folder);
  const base = commit({
    ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\r\n",
    "data/a.bin": pointer,
    [`.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: "large\0",
  });
  const { sh } = await open(contextIn(sandboxes), {}, base);
  expect(await sh("touch data/a.bin; git status --short; cat data/a.bin")).toBe("large\0");
  expect(await sh("cp data/a.bin b.bin; git add b.bin; git show :b.bin")).toBe(pointer.trim());
});
