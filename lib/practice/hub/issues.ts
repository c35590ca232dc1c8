import { announce, announceChange, type Scene } from "./announce";
import { missing } from "./refusals";
import { userShape } from "./shapes/accounts";
import { commentShape, issueShape, labelShape } from "./shapes/issues";
import {
  type Account,
  type Comment,
  type Issue,
  type IssueEvent,
  type Label,
  type Pull,
  type Repo,
  sameName,
  timestamp,
} from "./state";
import type { World } from "./world";

export interface NewIssue {
  title: string;
  body?: string | null;
  labels?: string[];
  assignees?: Account[];
  pull?: Pull;
}

export function ensureLabel(world: World, repo: Repo, name: string, description = ""): Label {
  const known = repo.labels.find((label) => sameName(label.name, name));
  if (known) return known;
  const label = { id: world.nextId(), name, description };
  repo.labels.push(label);
  return label;
}

export function recordEvent(
  { world, actor }: Scene,
  issue: Issue,
  event: Omit<IssueEvent, "id" | "actor" | "createdAt">,
) {
  issue.updatedAt = timestamp();
  issue.events.push({ id: world.nextId(), actor, createdAt: issue.updatedAt, ...event });
}

export async function openIssue(scene: Scene, { title, body, labels = [], assignees = [], pull }: NewIssue) {
  const { world, repo, actor } = scene;
  const now = timestamp();
  const issue: Issue = {
    id: world.nextId(),
    number: repo.issues.length + 1,
    author: actor,
    title,
    body: body || null,
    state: "open",
    stateReason: null,
    labels: [...new Set(labels.map((name) => ensureLabel(world, repo, name)))],
    assignees,
    comments: [],
    events: [],
    createdAt: now,
    updatedAt: now,
    closedAt: null,
    pull,
  };
  repo.issues.push(issue);
  await announceChange(scene, issue, "opened");
  for (const label of issue.labels) await labelChanged(scene, issue, "labeled", label);
  return issue;
}

function labelChanged(scene: Scene, issue: Issue, event: "labeled" | "unlabeled", label: Label) {
  recordEvent(scene, issue, { event, label: label.name });
  return announceChange(scene, issue, event, { label: labelShape(scene.world, scene.repo, label) });
}

export async function addLabels(scene: Scene, issue: Issue, names: string[]): Promise<void> {
  for (const name of names) {
    const label = ensureLabel(scene.world, scene.repo, name);
    if (issue.labels.some(({ id }) => id === label.id)) continue;
    issue.labels.push(label);
    await labelChanged(scene, issue, "labeled", label);
  }
}

export async function removeLabel(scene: Scene, issue: Issue, name: string): Promise<void> {
  const label = issue.labels.find((applied) => sameName(applied.name, name)) ?? missing("Label does not exist");
  issue.labels = issue.labels.filter((applied) => applied !== label);
  await labelChanged(scene, issue, "unlabeled", label);
}

export async function replaceLabels(scene: Scene, issue: Issue, names: string[]): Promise<void> {
  const dropped = issue.labels.filter((label) => !names.some((name) => sameName(name, label.name)));
  for (const { name } of dropped) await removeLabel(scene, issue, name);
  await addLabels(scene, issue, names);
}

export async function setAssignees(scene: Scene, issue: Issue, wanted: Account[]): Promise<void> {
  const before = issue.assignees;
  issue.assignees = [...new Map(wanted.map((account) => [account.id, account])).values()];
  const changes = [
    ["assigned", issue.assignees, before],
    ["unassigned", before, issue.assignees],
  ] as const;
  for (const [action, present, absent] of changes) {
    for (const account of present.filter(({ id }) => !absent.some((other) => other.id === id))) {
      issue.updatedAt = timestamp();
      await announceChange(scene, issue, action, { assignee: userShape(scene.world, account) });
    }
  }
}

export async function editIssue(scene: Scene, issue: Issue, { title, body }: Partial<NewIssue>): Promise<void> {
  const changes: Record<string, { from: string }> = {};
  if (title !== undefined && title !== issue.title) {
    changes.title = { from: issue.title };
    recordEvent(scene, issue, { event: "renamed", rename: { from: issue.title, to: title } });
    issue.title = title;
  }
  if (body !== undefined && (body || null) !== issue.body) {
    changes.body = { from: issue.body ?? "" };
    issue.body = body || null;
    issue.updatedAt = timestamp();
    issue.lastEdit = { at: issue.updatedAt, by: scene.actor };
  }
  if (changes.title || changes.body) await announceChange(scene, issue, "edited", { changes });
}

export async function setState(scene: Scene, issue: Issue, state: Issue["state"], reason?: string | null) {
  if (issue.state === state) return;
  const event = state === "closed" ? "closed" : "reopened";
  recordEvent(scene, issue, { event });
  issue.state = state;
  issue.closedAt = state === "closed" ? issue.updatedAt : null;
  if (!issue.pull) issue.stateReason = state === "closed" ? (reason ?? "completed") : "reopened";
  await announceChange(scene, issue, event);
}

export function addComment(scene: Scene, issue: Issue, body: string): Comment {
  const now = timestamp();
  const comment = { id: scene.world.nextId(), author: scene.actor, body, createdAt: now, updatedAt: now };
  issue.comments.push(comment);
  commentChanged(scene, issue, comment, "created");
  return comment;
}

export function editComment(scene: Scene, issue: Issue, comment: Comment, body: string): void {
  const changes = { body: { from: comment.body } };
  Object.assign(comment, { body, updatedAt: timestamp() });
  commentChanged(scene, issue, comment, "edited", changes);
}

function commentChanged(scene: Scene, issue: Issue, comment: Comment, action: string, changes?: object) {
  const { world, repo } = scene;
  issue.updatedAt = comment.updatedAt;
  announce(scene, "issue_comment", action, {
    changes,
    issue: issueShape(world, repo, issue),
    comment: commentShape(world, repo, issue, comment),
  });
}
