import { grantedRole } from "../access";
import { type Account, type App, type Repo, timestamp } from "../state";
import type { World } from "../world";

/** The hub does not record when an account or an App was made. */
const dates = { created_at: timestamp(0), updated_at: timestamp(0) };

export const emailOf = ({ id, login }: Account) => `${id}+${login}@users.noreply.localhost`;

/** GitHub's `<name>_url` fields, from each name's path. */
export const links = (base: string, paths: Record<string, string>) =>
  Object.fromEntries(Object.entries(paths).map(([name, path]) => [`${name}_url`, `${base}/${path}`]));

export function userShape(world: World, { id, login, type }: Account) {
  const name = encodeURIComponent(login);
  const url = `${world.api}/users/${name}`;
  return {
    login,
    id,
    node_id: `U_${id}`,
    type,
    site_admin: false,
    url,
    html_url: `${world.url}/${name}`,
    avatar_url: `${world.url}/avatars/${id}`,
    gravatar_id: "",
    ...links(url, {
      followers: "followers",
      following: "following{/other_user}",
      gists: "gists{/gist_id}",
      starred: "starred{/owner}{/repo}",
      subscriptions: "subscriptions",
      organizations: "orgs",
      repos: "repos",
      events: "events{/privacy}",
      received_events: "received_events",
    }),
  };
}

export const profileShape = (world: World, account: Account) => ({
  ...userShape(world, account),
  ...dates,
  user_view_type: "public",
  name: null,
  company: null,
  blog: "",
  location: null,
  email: null,
  hireable: null,
  bio: null,
  public_repos: world.state.repos.filter((repo) => repo.owner.id === account.id && !repo.private).length,
  public_gists: 0,
  followers: 0,
  following: 0,
});

/** As on GitHub, COLLABORATOR says nothing of what the person may do. */
export function associationOf(repo: Repo, account: Account) {
  if (repo.owner.id === account.id) return "OWNER";
  return grantedRole(repo, account) ? "COLLABORATOR" : "NONE";
}

export function permissionsOf({ role }: Partial<App>) {
  const level = role === "write" || role === "admin" ? "write" : "read";
  return { metadata: "read", checks: "read", actions: "read", contents: level, issues: level, pull_requests: level };
}

export const appShape = (world: World, app: Pick<App, "id" | "slug">) => ({
  id: app.id,
  node_id: `A_${app.id}`,
  slug: app.slug,
  name: app.slug,
  description: null,
  owner: userShape(world, world.account(`${app.slug}[bot]`)),
  external_url: world.url,
  html_url: `${world.url}/apps/${app.slug}`,
  permissions: permissionsOf(app),
  events: [],
  ...dates,
});

export const installationShape = (world: World, app: App, { owner }: Repo) => ({
  id: app.installationId,
  app_id: app.id,
  app_slug: app.slug,
  // GitHub's description asks for the fields of both a user and an enterprise here.
  account: { ...userShape(world, owner), name: owner.login, slug: owner.login, ...dates },
  target_id: owner.id,
  target_type: "User",
  repository_selection: "selected",
  access_tokens_url: `${world.api}/app/installations/${app.installationId}/access_tokens`,
  repositories_url: `${world.api}/installation/repositories`,
  html_url: `${world.url}/settings/installations/${app.installationId}`,
  permissions: permissionsOf(app),
  events: [],
  single_file_name: null,
  suspended_by: null,
  suspended_at: null,
  ...dates,
});
