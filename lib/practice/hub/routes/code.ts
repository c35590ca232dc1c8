import { Hono } from "hono";
import { z } from "zod";
import { changedFiles, EMPTY_TREE, totals } from "../diff";
import { followBranches } from "../pulls";
import { missing, refuse } from "../refusals";
import { commitShape, contentShape, fileShape } from "../shapes/commits";
import { apiOf, escapePath, pageOf } from "../shapes/repos";
import { timestamp } from "../state";
import { type Call, commitAt, type Env, moment, need, paged, param, queryOf } from "./context";

const MAX_COMMITS = 10_000;
const MAX_COMPARED = { files: 300, commits: 250 };
const MAX_TREE_ENTRIES = 100_000;
const MAX_FOLDER_ENTRIES = 1000;
const MAX_CONTENT_BYTES = 1024 * 1024;

const gitOf = (c: Call) => c.var.world.git(c.var.repo);
const shownCommit = async (c: Call, sha: string) => commitShape(c.var.world, c.var.repo, await gitOf(c).commit(sha));

/** A path inside the repository, as git takes it. */
function inside(path: string): string {
  const parts = path.split("/").filter(Boolean);
  return parts.some((part) => part === "." || part === "..") ? missing() : parts.join("/");
}

async function contents(c: Call, path: string) {
  const { world, repo } = c.var;
  const git = gitOf(c);
  const commit = await commitAt(c, c.req.query("ref") || "HEAD", 404);
  const entry = path ? ((await git.tree(commit, "--", path))[0] ?? missing()) : null;
  if (!entry || entry.type === "tree") {
    const entries = (await git.tree(commit, ...(entry ? ["--", `${path}/`] : []))).slice(0, MAX_FOLDER_ENTRIES);
    return c.json(entries.map((child) => contentShape(world, repo, commit, child)));
  }
  const shape = contentShape(world, repo, commit, entry);
  if (entry.type !== "blob") return c.json({ ...shape, submodule_git_url: pageOf(world, repo) });
  const bytes = await git.bytes(["cat-file", "blob", entry.sha]);
  if (shape.type === "symlink") return c.json({ ...shape, target: bytes.toString() });
  if (/\.raw\b/.test(c.req.header("accept") ?? "")) {
    return c.body(new Uint8Array(bytes), 200, { "content-type": "application/vnd.github.raw; charset=utf-8" });
  }
  if (entry.size > MAX_CONTENT_BYTES) return c.json({ ...shape, encoding: "none", content: "" });
  return c.json({ ...shape, encoding: "base64", content: bytes.toString("base64").replace(/.{1,60}/g, "$&\n") });
}

export const code = new Hono<Env>()
  .get("/branches", async (c) => {
    const api = apiOf(c.var.world, c.var.repo);
    const branches = paged(c, [...(await gitOf(c).branches())]);
    return c.json(
      branches.map(([name, sha]) => ({ name, commit: { sha, url: `${api}/commits/${sha}` }, protected: false })),
    );
  })

  .get("/branches/:name{.+}", async (c) => {
    const { world, repo } = c.var;
    const name = param(c, "name");
    const sha = (await gitOf(c).branches()).get(name) ?? missing("Branch not found");
    const self = `${apiOf(world, repo)}/branches/${escapePath(name)}`;
    return c.json({
      name,
      commit: await shownCommit(c, sha),
      protected: false,
      protection: { enabled: false },
      protection_url: `${self}/protection`,
      _links: { self, html: `${pageOf(world, repo)}/commit/${sha}` },
    });
  })

  .delete("/git/refs/:ref{.+}", async (c) => {
    need(c, "write");
    const branch = /^heads\/(.+)/.exec(param(c, "ref"))?.[1];
    if (!branch || !(await gitOf(c).branches()).has(branch)) refuse(422, "Reference does not exist");
    if (branch === c.var.repo.defaultBranch) refuse(422, "Cannot delete the default branch");
    await gitOf(c).run(["update-ref", "-d", `refs/heads/${branch}`]);
    await followBranches(c.var);
    return c.body(null, 204);
  })

  .get("/commits", async (c) => {
    const text = z.string().optional();
    const query = queryOf(c, {
      sha: text,
      path: text,
      author: text,
      since: moment.optional(),
      until: moment.optional(),
    });
    const path = inside(query.path ?? "");
    const commits = await gitOf(c).log(
      `--max-count=${MAX_COMMITS}`,
      ...(query.author ? ["--fixed-strings", "--regexp-ignore-case", `--author=${query.author}`] : []),
      ...(query.since ? [`--since=${timestamp(query.since)}`] : []),
      ...(query.until ? [`--until=${timestamp(query.until)}`] : []),
      await commitAt(c, query.sha || "HEAD", 404),
      ...(path ? ["--", path] : []),
    );
    return c.json(paged(c, commits).map((commit) => commitShape(c.var.world, c.var.repo, commit)));
  })

  .get("/commits/:ref{.+}", async (c) => {
    const commit = await shownCommit(c, await commitAt(c, param(c, "ref")));
    const changed = await changedFiles(gitOf(c), commit.parents[0]?.sha ?? EMPTY_TREE, commit.sha);
    const { additions, deletions } = totals(changed);
    const files = paged(c, changed, MAX_COMPARED.files).map((file) =>
      fileShape(c.var.world, c.var.repo, commit.sha, file),
    );
    return c.json({ ...commit, stats: { additions, deletions, total: additions + deletions }, files });
  })

  .get("/compare/:range{.+}", async (c) => {
    const { world, repo } = c.var;
    const git = gitOf(c);
    const [from = "", to = missing()] = param(c, "range").split("...");
    const [base, head] = [await commitAt(c, from, 404), await commitAt(c, to, 404)];
    const shared = (await git.mergeBase(base, head)) ?? missing(`No common ancestor between ${from} and ${to}.`);
    const ahead = await git.log("--reverse", `${base}..${head}`);
    const behind = await git.count(`${head}..${base}`);
    const files = (await changedFiles(git, shared, head)).slice(0, MAX_COMPARED.files);
    const page = `${pageOf(world, repo)}/compare/${base}...${head}`;
    const status = ahead.length > 0 ? (behind > 0 ? "diverged" : "ahead") : behind > 0 ? "behind" : "identical";
    return c.json({
      url: `${apiOf(world, repo)}/compare/${base}...${head}`,
      html_url: page,
      permalink_url: page,
      diff_url: `${page}.diff`,
      patch_url: `${page}.patch`,
      base_commit: await shownCommit(c, base),
      merge_base_commit: await shownCommit(c, shared),
      status,
      ahead_by: ahead.length,
      behind_by: behind,
      total_commits: ahead.length,
      commits: paged(c, ahead, MAX_COMPARED.commits).map((commit) => commitShape(world, repo, commit)),
      files: files.map((file) => fileShape(world, repo, head, file)),
    });
  })

  .on("GET", ["/contents", "/contents/"], (c) => contents(c, ""))
  .get("/contents/:path{.+}", (c) => contents(c, inside(param(c, "path"))))

  .get("/git/trees/:ref{.+}", async (c) => {
    const sha = (await gitOf(c).resolve(param(c, "ref"), "tree")) ?? missing();
    // Any value turns it on, even "false".
    const entries = await gitOf(c).tree(...(c.req.query("recursive") === undefined ? [] : ["-r", "-t"]), sha);
    return c.json({
      sha,
      url: `${apiOf(c.var.world, c.var.repo)}/git/trees/${sha}`,
      tree: entries
        .slice(0, MAX_TREE_ENTRIES)
        .map(({ size, ...entry }) => (entry.type === "blob" ? { ...entry, size } : entry)),
      truncated: entries.length > MAX_TREE_ENTRIES,
    });
  });
