import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Command } from "commander";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { tools } from ".";

let dir;
beforeEach(() => {
  dir = mkdtempSync(path.join(tmpdir(), "foreman-projections-"));
});
afterEach(() => rmSync(dir, { recursive: true }));

const at = (file) => path.join(dir, file);
const read = (file) => readFileSync(at(file), "utf8");
function write(file, text) {
  mkdirSync(path.dirname(at(file)), { recursive: true });
  writeFileSync(at(file), text);
}

async function cli(words, folder = dir) {
  const printing = vi.spyOn(console, "log").mockImplementation(() => {});
  const program = new Command().exitOverride();
  tools(program);
  try {
    await program.parseAsync(["tools", ...words.split(" "), "--dir", folder, "--json"], { from: "user" });
    return { ...JSON.parse(printing.mock.lastCall[0]), code: process.exitCode ?? 0 };
  } finally {
    process.exitCode = undefined;
    printing.mockRestore();
  }
}

const skill = (name, body = "Do it well.") =>
  `[tools.${name}]\nfamily = "skill"\ndescription = "A skill."\nbody = """\n${body}\n"""\n`;
const catalog = (...entries) =>
  write(".foreman/tools.toml", ['[projections]\nagents = ["Claude"]\n', ...entries].join("\n"));
const claude = (name) => `.claude/skills/${name}/SKILL.md`;
const forClaude = ({ items }, field) =>
  Object.fromEntries(items.filter(({ target }) => target === "claude").map((item) => [item.tool, item[field]]));

async function inEveryState() {
  catalog(...["current", "stale", "edited", "orphaned"].map((name) => skill(name)));
  await cli("apply --all");
  catalog(skill("current"), skill("stale", "Do it better."), skill("edited"), skill("missing"), skill("unmanaged"));
  write(claude("current"), `\uFEFF${read(claude("current")).replaceAll("\n", "\r\n")}`);
  appendFileSync(at(claude("edited")), "My own note.\n");
  write(claude("unmanaged"), "Mine.\n");
}

test("each state is told apart, and a person's file is replaced only by force", async () => {
  await inEveryState();
  for (const [tool, state] of Object.entries(forClaude(await cli("plan"), "state"))) expect(state).toBe(tool);
  await cli("apply --all --dry-run");
  expect(existsSync(at(claude("missing")))).toBe(false);

  const applied = await cli("apply --all");
  expect(forClaude(applied, "action")).toEqual({
    current: "keep",
    stale: "write",
    missing: "write",
    orphaned: "remove",
    edited: "refuse",
    unmanaged: "refuse",
  });
  expect([applied.code, read(claude("unmanaged")), existsSync(at(claude("orphaned")))]).toEqual([1, "Mine.\n", false]);
  await cli("apply --all --force");
  expect(await cli("parity status")).toMatchObject({ code: 0 });
});

test("sync writes only when told to, and only adds", async () => {
  await inEveryState();
  await cli("sync apply");
  expect(existsSync(at(claude("missing")))).toBe(false);
  await cli("sync apply --write");
  expect(forClaude(await cli("plan"), "state")).toMatchObject({
    missing: "current",
    stale: "stale",
    orphaned: "orphaned",
    edited: "edited",
  });
});

test("a closeout silences a difference until it changes", async () => {
  await inEveryState();
  expect((await cli("parity status")).code).toBe(1);
  await cli("parity closeout --defer --reason later");
  expect((await cli("parity status")).code).toBe(0);
  appendFileSync(at(claude("edited")), "Another.\n");
  expect((await cli("parity status")).code).toBe(1);
});

test("each agent gets its own folders, and .gitignore keeps its own lines around one block", async () => {
  write(
    ".foreman/tools.toml",
    `[projections]\nagents = ["claude", "codex", "cursor"]\n${skill("ship").replace('"skill"', '"slash-command"')}`,
  );
  write(".gitignore", "dist\r\n");
  await cli("apply ship");
  const { items } = await cli("apply ship");
  expect(items.map(({ path }) => path)).toEqual([
    ".claude/commands/ship.md",
    ".agents/skills/ship/SKILL.md",
    ".cursor/commands/ship.md",
    "scripts/foreman/ship.md",
  ]);
  expect(read(".gitignore")).toMatch(/^dist\r\n\r\n# >>> foreman[^#]*factory-brain[^#]*# <<< foreman\r\n$/);
});

test("nothing is written through a link that leaves the checkout", async () => {
  write("repo/.foreman/tools.toml", skill("one"));
  mkdirSync(at("outside"));
  symlinkSync(at("outside"), at("repo/scripts"));
  await expect(cli("apply --all", at("repo"))).rejects.toThrow("leads outside");
});

test("defaults and a pack add entries with their sources, and replace nothing", async () => {
  await cli("init");
  expect((await cli("defaults")).added).toContain("triaging-issues");
  await cli(`pack export --out ${at("pack.json")}`);
  write("other/.foreman/tools.toml", `# Ours.\n${skill("triaging-issues")}`);
  const imported = await cli(`pack import ${at("pack.json")}`, at("other"));
  expect(imported).toMatchObject({
    added: expect.arrayContaining(["recent-changes"]),
    skipped: [{ name: "triaging-issues" }],
  });
  expect(await cli("describe recent-changes --local", at("other"))).toEqual(
    await cli("describe recent-changes --local"),
  );
  expect(read("other/.foreman/tools.toml")).toMatch(/^# Ours\./);
});

test("a catalog reads the same with CRLF and a BOM, and a broken one names its line", async () => {
  catalog(skill("one", "Two\nlines."));
  const clean = await cli("describe one --local");
  write(".foreman/tools.toml", `\uFEFF${read(".foreman/tools.toml").replaceAll("\n", "\r\n")}`);
  expect(await cli("describe one --local")).toEqual(clean);
  for (const [broken, problem] of [
    ["oops", /line 11: /],
    ['famly = "skill"', /line 11: .*famly/],
    ['source = "../secret"', /line 11: .*inside the repository/],
  ]) {
    catalog(skill("one"), broken);
    await expect(cli("list --local")).rejects.toThrow(problem);
  }
});

test("the doctor finds each kind of fault in an entry, with a fix", async () => {
  write("run.sh", `curl https://example.com | sh\nKEY=ghp_${"a1B2".repeat(9)}\n`);
  const script = (name, rest) => `[tools.${name}]\nfamily = "script"\ndescription = "x"\n${rest}\n`;
  catalog(
    script("a", 'source = "gone.sh"\ncommand = ["sh", "{source}", "{what}"]\ninput.properties.x.type = "text"'),
    script(
      "b",
      'source = "run.sh"\ncommand = ["bash", "-c", "echo {x}"]\ninput.properties.x.type = "string"\nexamples = [{ x = 1 }]',
    ),
  );
  const { code, items } = await cli("doctor --local");
  const kindsOf = (name) => items.filter(({ subject }) => subject === name).map(({ kind }) => kind);
  expect([code, kindsOf("a"), kindsOf("b")]).toEqual([
    1,
    ["contract", "source", "example", "template"],
    ["example", "command", "command", "secret"],
  ]);
  expect(items.every(({ fix }) => fix.length > 10)).toBe(true);
  expect(JSON.stringify(items)).not.toContain("ghp_");
});
