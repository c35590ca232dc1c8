const READS: [route: RegExp, permissions: string[]][] = [
  [/^\/(?:graphql|search)/, ["contents", "issues", "pull_requests"]],
  [/\/check-(?:runs|suites)/, ["checks"]],
  [/\/actions\//, ["actions"]],
  [/\/status(?:es)?\b/, ["statuses"]],
  [/\/pulls/, ["contents", "pull_requests"]],
  // A pull request's comments and labels go by the routes of issues.
  [/\/(?:issues|labels|assignees)/, ["issues", "pull_requests"]],
  [/\/(?:git|contents|readme|commits|compare|branches)\b/, ["contents"]],
];

const WRITES: [route: RegExp, permissions: string[]][] = [
  [/^\/graphql|\/merge$/, ["contents:write", "pull_requests:write"]],
  [/\/pulls/, ["contents:read", "pull_requests:write"]],
  [/\/issues/, ["issues:write", "pull_requests:write"]],
  [/\/git\/refs/, ["contents:write"]],
];

export const EVERY_READ = [...new Set(READS.flatMap(([, names]) => names))].map((name) => `${name}:read`);

/** The permissions that a request to GitHub needs, by its route's template, such as `/repos/{owner}/{repo}/pulls`. */
export function permissionsFor(route: string, isRead: boolean): string[] {
  const [, names = []] = (isRead ? READS : WRITES).find(([pattern]) => pattern.test(route)) ?? [];
  return ["metadata:read", ...names.map((name) => (isRead ? `${name}:read` : name))];
}
