import { changedFiles, rangeOf, totals } from "../diff";
import type { Pull, PullRequest, Repo } from "../state";
import type { World } from "../world";
import { userShape } from "./accounts";
import { threadShape } from "./issues";
import { apiOf, repoShape } from "./repos";

export const hrefs = (urls: Record<string, string>) =>
  Object.fromEntries(Object.entries(urls).map(([name, href]) => [name, { href }]));

const endShape = (world: World, repo: Repo, { ref, sha }: Pull["base"]) => ({
  label: `${repo.owner.login}:${ref}`,
  ref,
  sha,
  user: userShape(world, repo.owner),
  repo: repoShape(world, repo),
});

/** As lists give it. */
export function pullSummaryShape(world: World, repo: Repo, request: PullRequest) {
  const { pull, number } = request;
  const api = apiOf(world, repo);
  const thread = threadShape(world, repo, request);
  const url = `${api}/pulls/${number}`;
  const related = {
    issue: `${api}/issues/${number}`,
    commits: `${url}/commits`,
    review_comments: `${url}/comments`,
    review_comment: `${api}/pulls/comments{/number}`,
    statuses: `${api}/statuses/${pull.head.sha}`,
  };
  return {
    id: pull.id,
    ...thread,
    url,
    diff_url: `${thread.html_url}.diff`,
    patch_url: `${thread.html_url}.patch`,
    ...Object.fromEntries(Object.entries(related).map(([name, href]) => [`${name}_url`, href])),
    _links: hrefs({ ...related, self: url, html: thread.html_url, comments: thread.comments_url }),
    head: endShape(world, world.repo(pull.head.repo), pull.head),
    base: endShape(world, repo, pull.base),
    draft: pull.draft,
    requested_reviewers: pull.requestedReviewers.map((account) => userShape(world, account)),
    requested_teams: [],
    auto_merge: null,
    merged_at: pull.merge?.at ?? null,
    merge_commit_sha: pull.merge?.sha ?? null,
  };
}

/** `mergeable` is null where it is not known. */
export async function pullShape(world: World, repo: Repo, request: PullRequest, mergeable: boolean | null) {
  const { pull } = request;
  const git = world.git(repo);
  const [files, commits] = await Promise.all([
    changedFiles(git, rangeOf(pull)),
    git.count(`${pull.base.sha}..${pull.head.sha}`),
  ]);
  return {
    ...pullSummaryShape(world, repo, request),
    ...totals(files),
    changed_files: files.length,
    commits,
    comments: request.comments.length,
    review_comments: pull.reviewComments.length,
    maintainer_can_modify: false,
    merged: pull.merge !== undefined,
    merged_by: pull.merge ? userShape(world, pull.merge.by) : null,
    mergeable,
    mergeable_state: mergeable === null ? "unknown" : mergeable ? "clean" : "dirty",
  };
}
