import { useMe } from "./use-me";
import { useUrlState } from "./use-url-state";

/** For a page that is about one repository at a time: the one in the URL, or else the viewer's first. */
export function useRepo() {
  const permissions = useMe().repos;
  const { values } = useUrlState("repo");
  const repos = Object.keys(permissions);
  const repo = repos.includes(values.repo) ? values.repo : (repos[0] ?? "");
  return { repos, repo, canWrite: permissions[repo] === "write" };
}
