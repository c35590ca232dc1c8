import { Hono } from "hono";
import { z } from "zod";
import { grantedRole } from "../access";
import { changedFiles, diffText, rangeOf } from "../diff";
import { editIssue } from "../issues";
import { mergePull, openPull, setBase, setPullState } from "../pulls";
import { refuse } from "../refusals";
import { userShape } from "../shapes/accounts";
import { commitShape, fileShape } from "../shapes/commits";
import { pullShape, pullSummaryShape } from "../shapes/pulls";
import { isPull, type PullRequest, sameName, timestamp } from "../state";
import {
  arrange,
  bodyOf,
  type Call,
  direction,
  type Env,
  markdown,
  need,
  paged,
  pullOf,
  queryOf,
  title,
} from "./context";

const MAX_FILES = 3000;
const MAX_COMMITS = 250;
const MAX_DIFF = { files: 300, lines: 20_000 };

const text = z.string().optional();
const fields = z.object({
  title,
  body: markdown.nullish(),
  head: z.string(),
  base: z.string(),
  draft: z.boolean().default(false),
});
const changes = z
  .object({ title, body: markdown.nullable(), base: z.string(), state: z.enum(["open", "closed"]) })
  .partial();
const merge = z.object({
  sha: text,
  commit_title: text,
  commit_message: text,
  merge_method: z.enum(["merge", "squash", "rebase"]).default("merge"),
});
const reviewers = z.object({
  reviewers: z.array(z.string()).default([]),
  team_reviewers: z.array(z.string()).default([]),
});

const gitOf = (c: Call) => c.var.world.git(c.var.repo);

async function shown(c: Call, request: PullRequest) {
  const { base, head } = request.pull;
  // Git before 2.38 cannot try a merge without a work tree, which leaves the answer unknown.
  const tryMerge = () =>
    gitOf(c)
      .mergedTree(base.sha, head.sha)
      .then(Boolean, () => null);
  return pullShape(c.var.world, c.var.repo, request, request.state === "open" ? await tryMerge() : null);
}

async function asDiff(c: Call, { pull }: PullRequest) {
  const diff = await diffText(gitOf(c), rangeOf(pull));
  if (diff.split("\ndiff --git ").length > MAX_DIFF.files || diff.split("\n").length > MAX_DIFF.lines) {
    const errors = [{ resource: "PullRequest", field: "diff", code: "too_large" }];
    refuse(406, `The diff exceeded the maximum of ${MAX_DIFF.files} files or ${MAX_DIFF.lines} lines`, errors);
  }
  return c.text(`${diff}\n`);
}

export const pulls = new Hono<Env>()
  .get("/", (c) => {
    const { world, repo } = c.var;
    const { state, head, base, sort, ...query } = queryOf(c, {
      state: z.enum(["open", "closed", "all"]).default("open"),
      head: text,
      base: text,
      sort: z.enum(["created", "updated", "popularity", "long-running"]).default("created"),
      direction: direction.optional(),
    });
    // GitHub ignores a head that lacks its owner.
    const [owner = "", ref] = head?.split(":") ?? [];
    const found = repo.issues
      .filter(isPull)
      .filter((request) => (state === "all" || request.state === state) && (!base || request.pull.base.ref === base))
      .filter(({ pull }) => !ref || (pull.head.ref === ref && sameName(world.repo(pull.head.repo).owner.login, owner)));
    const ordered = arrange(found, { sort, direction: query.direction ?? (sort === "created" ? "desc" : "asc") });
    return c.json(paged(c, ordered).map((request) => pullSummaryShape(world, repo, request)));
  })

  .post("/", async (c) => {
    const given = await bodyOf(c, fields);
    if (!given.head.toLowerCase().startsWith(`${c.var.actor.login.toLowerCase()}:`)) need(c, "write");
    return c.json(await shown(c, await openPull(c.var, given)), 201);
  })

  .get("/:number", async (c) =>
    /\.diff\b/.test(c.req.header("accept") ?? "") ? asDiff(c, pullOf(c)) : c.json(await shown(c, pullOf(c))),
  )

  .patch("/:number", async (c) => {
    const request = pullOf(c);
    need(c, "write", request);
    const { base, state, ...wording } = await bodyOf(c, changes);
    if (base) await setBase(c.var, request, base);
    await editIssue(c.var, request, wording);
    if (state) await setPullState(c.var, request, state);
    return c.json(await shown(c, request));
  })

  .get("/:number/files", async (c) => {
    const { pull } = pullOf(c);
    const files = (await changedFiles(gitOf(c), rangeOf(pull))).slice(0, MAX_FILES);
    return c.json(paged(c, files).map((file) => fileShape(c.var.world, c.var.repo, pull.head.sha, file)));
  })

  .get("/:number/commits", async (c) => {
    const { base, head } = pullOf(c).pull;
    const commits = (await gitOf(c).log("--reverse", `${base.sha}..${head.sha}`)).slice(0, MAX_COMMITS);
    return c.json(paged(c, commits).map((commit) => commitShape(c.var.world, c.var.repo, commit)));
  })

  .put("/:number/merge", async (c) => {
    const request = pullOf(c);
    need(c, "write");
    const sha = await mergePull(c.var, request, await bodyOf(c, merge));
    return c.json({ sha, merged: true, message: "Pull Request successfully merged" });
  })

  .get("/:number/requested_reviewers", (c) =>
    c.json({ users: pullOf(c).pull.requestedReviewers.map((account) => userShape(c.var.world, account)), teams: [] }),
  )

  .post("/:number/requested_reviewers", async (c) => {
    const { world, repo } = c.var;
    const request = pullOf(c);
    need(c, "triage");
    const given = await bodyOf(c, reviewers);
    const notCollaborator = () => refuse(422, "Reviews may only be requested from collaborators.");
    // The hub has no teams.
    if (given.team_reviewers.length > 0) notCollaborator();
    const asked = given.reviewers.map((login) => {
      const account = world.findAccount(login);
      if (account?.id === request.author.id) refuse(422, "Review cannot be requested from pull request author.");
      return account && grantedRole(repo, account) ? account : notCollaborator();
    });
    const everyone = [...request.pull.requestedReviewers, ...asked];
    request.pull.requestedReviewers = [...new Map(everyone.map((account) => [account.id, account])).values()];
    request.updatedAt = timestamp();
    return c.json(pullSummaryShape(world, repo, request), 201);
  });
