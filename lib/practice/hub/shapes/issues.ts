import type { Comment, Issue, IssueEvent, Label, Repo } from "../state";
import type { World } from "../world";
import { associationOf, links, userShape } from "./accounts";
import { apiOf, pageOf } from "./repos";

const LABEL_COLOR = "ededed";

export const issuePage = (world: World, repo: Repo, { pull, number }: Issue) =>
  `${pageOf(world, repo)}/${pull ? "pull" : "issues"}/${number}`;

export const nodeIdOf = ({ id, pull }: Issue) => (pull ? `PR_${pull.id}` : `I_${id}`);

export const labelShape = (world: World, repo: Repo, { id, name, description }: Label) => ({
  id,
  node_id: `LA_${id}`,
  url: `${apiOf(world, repo)}/labels/${encodeURIComponent(name)}`,
  name,
  description,
  color: LABEL_COLOR,
  default: false,
  archived_at: null,
  archived_by: null,
});

/** What an issue and a pull request have in common. */
export function threadShape(world: World, repo: Repo, issue: Issue) {
  const assignees = issue.assignees.map((account) => userShape(world, account));
  return {
    node_id: nodeIdOf(issue),
    number: issue.number,
    title: issue.title,
    body: issue.body,
    state: issue.state,
    user: userShape(world, issue.author),
    author_association: associationOf(repo, issue.author),
    labels: issue.labels.map((label) => labelShape(world, repo, label)),
    assignee: assignees[0] ?? null,
    assignees,
    milestone: null,
    locked: false,
    active_lock_reason: null,
    html_url: issuePage(world, repo, issue),
    comments_url: `${apiOf(world, repo)}/issues/${issue.number}/comments`,
    created_at: issue.createdAt,
    updated_at: issue.updatedAt,
    closed_at: issue.closedAt,
  };
}

export function issueShape(world: World, repo: Repo, issue: Issue) {
  const url = `${apiOf(world, repo)}/issues/${issue.number}`;
  const page = issuePage(world, repo, issue);
  const closer = issue.events.findLast(({ event }) => event === "closed")?.actor;
  return {
    id: issue.id,
    ...threadShape(world, repo, issue),
    url,
    repository_url: apiOf(world, repo),
    ...links(url, { labels: "labels{/name}", events: "events" }),
    comments: issue.comments.length,
    state_reason: issue.stateReason,
    closed_by: closer && issue.closedAt ? userShape(world, closer) : null,
    draft: issue.pull?.draft,
    pull_request: issue.pull && {
      url: `${apiOf(world, repo)}/pulls/${issue.number}`,
      html_url: page,
      diff_url: `${page}.diff`,
      patch_url: `${page}.patch`,
      merged_at: issue.pull.merge?.at ?? null,
    },
  };
}

export const commentShape = (world: World, repo: Repo, issue: Issue, comment: Comment) => ({
  id: comment.id,
  node_id: `IC_${comment.id}`,
  url: `${apiOf(world, repo)}/issues/comments/${comment.id}`,
  html_url: `${issuePage(world, repo, issue)}#issuecomment-${comment.id}`,
  issue_url: `${apiOf(world, repo)}/issues/${issue.number}`,
  body: comment.body,
  user: userShape(world, comment.author),
  author_association: associationOf(repo, comment.author),
  created_at: comment.createdAt,
  updated_at: comment.updatedAt,
});

export const eventShape = (world: World, repo: Repo, { id, event, actor, createdAt, label, rename }: IssueEvent) => ({
  id,
  node_id: `E_${id}`,
  url: `${apiOf(world, repo)}/issues/events/${id}`,
  event,
  actor: userShape(world, actor),
  label: label === undefined ? undefined : { name: label, color: LABEL_COLOR },
  rename,
  commit_id: null,
  commit_url: null,
  performed_via_github_app: null,
  created_at: createdAt,
});
