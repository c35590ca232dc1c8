import { userShape } from "./shapes/accounts";
import { issueShape } from "./shapes/issues";
import { pullShape } from "./shapes/pulls";
import { repoShape } from "./shapes/repos";
import { type Account, type Issue, isPull, type Repo } from "./state";
import type { World } from "./world";

/** Who is acting, and where. */
export interface Scene {
  world: World;
  repo: Repo;
  actor: Account;
}

export function announce({ world, repo, actor }: Scene, event: string, action: string, details: object): void {
  const app = world.state.apps.find(({ repoIds }) => repoIds.includes(repo.id));
  const payload = {
    action,
    ...details,
    repository: repoShape(world, repo),
    sender: userShape(world, actor),
    installation: app && { id: app.installationId, node_id: `MDI_${app.installationId}` },
  };
  world.webhooks.send(event, payload);
}

/** An `issues` event, or a `pull_request` event where the issue is one. */
export async function announceChange(scene: Scene, issue: Issue, action: string, details: object = {}) {
  const { world, repo } = scene;
  if (!world.webhooks.target) return;
  if (!isPull(issue)) return announce(scene, "issues", action, { issue: issueShape(world, repo, issue), ...details });
  // GitHub works out whether it can be merged only after the event has gone.
  const pull_request = await pullShape(world, repo, issue, null);
  announce(scene, "pull_request", action, { number: issue.number, pull_request, ...details });
}
