import { announceChange, type Scene } from "./announce";
import { openIssue, recordEvent, setState } from "./issues";
import { invalid, refuse } from "./refusals";
import { emailOf } from "./shapes/accounts";
import { fullName, type Issue, isPull, type Pull, type PullRequest, type Repo, sameName, timestamp } from "./state";
import type { World } from "./world";

const CLOSING =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:https?:\/\/[^/\s]+\/)?([\w.-]+\/[\w.-]+)?(?:#|\/issues\/)(\d+)\b/gi;

export const openPulls = (repo: Repo) => repo.issues.filter(isPull).filter(({ state }) => state === "open");

/** The issues that a text's closing keywords name. */
function issuesNamedIn(repo: Repo, text: string): Issue[] {
  const numbers = [...text.matchAll(CLOSING)].flatMap(([, name, number]) =>
    !name || sameName(name, fullName(repo)) ? [Number(number)] : [],
  );
  return repo.issues.filter((issue) => !issue.pull && numbers.includes(issue.number));
}

export const closes = (repo: Repo, { pull, body }: PullRequest, issue: Issue) =>
  pull.base.ref === repo.defaultBranch && issuesNamedIn(repo, body ?? "").includes(issue);

const tipOf = async (world: World, repo: Repo, branch: string) => (await world.git(repo).branches()).get(branch);

/** `head` is `branch`, or `owner:branch` for a branch here or in that owner's fork. */
async function findHead({ world, repo }: Scene, head: string): Promise<Pull["head"]> {
  const [ref = "", owner = repo.owner.login] = head.split(":").reverse();
  const source = world.state.repos.find(
    (other) => (other.id === repo.id || other.forkOf === repo.id) && sameName(other.owner.login, owner),
  );
  const sha = source && (await tipOf(world, source, ref));
  if (!source || !sha) invalid("PullRequest", `There is no branch ${head}`, "head");
  return { repo: fullName(source), ref, sha };
}

/** Points `refs/pull/N/head` at the head, which brings a fork's commits here too. */
function keepHead(world: World, repo: Repo, number: number, head: Pull["head"]) {
  const source = world.git(world.repo(head.repo)).dir;
  return world
    .git(repo)
    .run(["fetch", "--quiet", "--no-tags", source, `+refs/heads/${head.ref}:refs/pull/${number}/head`]);
}

function refuseTwin(repo: Repo, head: Pull["head"], base: string): void {
  const isTwin = ({ pull }: PullRequest) =>
    pull.head.repo === head.repo && pull.head.ref === head.ref && pull.base.ref === base;
  if (!openPulls(repo).some(isTwin)) return;
  invalid("PullRequest", `A pull request already exists for ${head.repo.split("/")[0]}:${head.ref}.`);
}

async function findBase({ world, repo }: Scene, ref: string): Promise<Pull["base"]> {
  return { ref, sha: (await tipOf(world, repo, ref)) ?? invalid("PullRequest", `There is no branch ${ref}`, "base") };
}

type NewPull = { title: string; body?: string | null; head: string; base: string; draft: boolean };

export async function openPull(scene: Scene, { title, body, draft, ...names }: NewPull): Promise<PullRequest> {
  const { world, repo } = scene;
  const git = world.git(repo);
  const base = await findBase(scene, names.base);
  const head = await findHead(scene, names.head);
  refuseTwin(repo, head, base.ref);
  const number = repo.issues.length + 1;
  await keepHead(world, repo, number, head);
  const shared = await git.mergeBase(base.sha, head.sha);
  if (!shared || shared === head.sha) {
    await git.run(["update-ref", "-d", `refs/pull/${number}/head`]);
    const unrelated = `The ${head.ref} branch has no history in common with ${base.ref}`;
    invalid("PullRequest", shared ? `No commits between ${base.ref} and ${head.ref}` : unrelated);
  }
  const pull = { id: world.nextId(), head, base, draft, requestedReviewers: [], reviews: [], reviewComments: [] };
  return (await openIssue(scene, { title, body, pull })) as PullRequest;
}

/** Brings open pull requests up to date after the branches of `scene.repo` have moved. */
export async function followBranches(scene: Scene): Promise<void> {
  const { world, repo: pushed } = scene;
  const tips = await world.git(pushed).branches();
  for (const repo of world.state.repos.filter(({ id }) => id === pushed.id || id === pushed.forkOf)) {
    for (const request of openPulls(repo)) {
      const { head, base } = request.pull;
      const baseSha = repo === pushed ? tips.get(base.ref) : base.sha;
      const headSha = head.repo === fullName(pushed) ? tips.get(head.ref) : head.sha;
      const git = world.git(repo);
      if (headSha && headSha !== head.sha) await keepHead(world, repo, request.number, head);
      if (headSha === head.sha && baseSha === base.sha) continue;
      if (!baseSha || !headSha || !(await git.mergeBase(baseSha, headSha))) {
        await setState({ ...scene, repo }, request, "closed");
        continue;
      }
      base.sha = baseSha;
      if (headSha === head.sha) continue;
      const before = head.sha;
      head.sha = headSha;
      request.updatedAt = timestamp();
      await announceChange({ ...scene, repo }, request, "synchronize", { before, after: headSha });
    }
  }
}

/** As `setState`, with what GitHub asks of a pull request before it reopens one. */
export async function setPullState(scene: Scene, request: PullRequest, state: Issue["state"]): Promise<void> {
  const { pull } = request;
  const isReopening = state === "open" && request.state === "closed";
  if (isReopening) {
    if (pull.merge) invalid("PullRequest", "state cannot be changed. The pull request is merged.", "state");
    refuseTwin(scene.repo, pull.head, pull.base.ref);
    await findHead(scene, `${pull.head.repo.split("/")[0]}:${pull.head.ref}`);
    pull.base = await findBase(scene, pull.base.ref);
  }
  await setState(scene, request, state);
  if (isReopening) await followBranches({ ...scene, repo: scene.world.repo(pull.head.repo) });
}

export async function setBase(scene: Scene, request: PullRequest, ref: string): Promise<void> {
  const { head, base } = request.pull;
  if (ref === base.ref) return;
  refuseTwin(scene.repo, head, ref);
  request.pull.base = await findBase(scene, ref);
  request.updatedAt = timestamp();
  const changes = { base: { ref: { from: base.ref }, sha: { from: base.sha } } };
  await announceChange(scene, request, "edited", { changes });
}

export async function setDraft(scene: Scene, request: PullRequest, draft: boolean): Promise<void> {
  if (request.pull.draft === draft) return;
  request.pull.draft = draft;
  request.updatedAt = timestamp();
  await announceChange(scene, request, draft ? "converted_to_draft" : "ready_for_review");
}

type Merge = {
  sha?: string;
  merge_method: "merge" | "squash" | "rebase";
  commit_title?: string;
  commit_message?: string;
};

export async function mergePull(scene: Scene, request: PullRequest, how: Merge): Promise<string> {
  const { world, repo, actor } = scene;
  const { head, base, draft } = request.pull;
  const git = world.git(repo);
  if (how.merge_method === "rebase") refuse(405, "Rebase merges are not allowed on this repository.");
  if (draft) refuse(405, "Pull Request is still a draft");
  if (how.sha && how.sha !== head.sha) refuse(409, "Head branch was modified. Review and try the merge again.");
  const tree = request.state === "open" && (await git.mergedTree(base.sha, head.sha));
  if (!tree) refuse(405, "Pull Request is not mergeable");

  const isSquash = how.merge_method === "squash";
  const subject = isSquash
    ? `${request.title} (#${request.number})`
    : `Merge pull request #${request.number} from ${head.ref}`;
  const [name, email] = [actor.login, emailOf(actor)];
  const sha = await git.run(["commit-tree", tree, "-p", base.sha, ...(isSquash ? [] : ["-p", head.sha])], {
    input: `${how.commit_title ?? subject}\n\n${how.commit_message ?? ""}`.trim(),
    env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email },
  });
  await git.run(["update-ref", `refs/heads/${base.ref}`, sha, base.sha]);
  recordEvent(scene, request, { event: "merged" });
  request.pull.merge = { sha, by: actor, at: request.updatedAt };
  await setState(scene, request, "closed");
  if (base.ref === repo.defaultBranch) {
    const messages = (await git.log(`${base.sha}..${sha}`)).map(({ message }) => message);
    for (const issue of issuesNamedIn(repo, [request.body, ...messages].join("\0")))
      await setState(scene, issue, "closed");
  }
  await followBranches(scene);
  return sha;
}
