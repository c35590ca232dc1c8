import { Hono } from "hono";
import { z } from "zod";
import { roleOf } from "../access";
import { invalid } from "../refusals";
import { contentShape } from "../shapes/commits";
import { issueShape } from "../shapes/issues";
import { repoShape } from "../shapes/repos";
import { fullName, type Issue, type Repo, sameName } from "../state";
import { arrange, type Call, direction, type Env, paged, queryOf } from "./context";
import { hasLabel } from "./issues";

const MAX_RESULTS = 1000;
const SCOPES = ["repo", "org", "user"];

type Qualifier = { name: string; value: string; isNegated: boolean };
type Tests<Item> = Record<string, (item: Item, value: string) => boolean>;

function kindsOf({ state, pull }: Issue): unknown[] {
  return pull
    ? [state, "pr", "pull-request", pull.merge ? "merged" : "unmerged", pull.draft && "draft"]
    : [state, "issue"];
}

const isKind = (issue: Issue, kind: string) => kindsOf(issue).includes(kind);

const ISSUE_TESTS: Tests<Issue> = {
  is: isKind,
  type: isKind,
  state: isKind,
  label: hasLabel,
  author: ({ author }, login) => sameName(author.login, login),
  assignee: ({ assignees }, name) => assignees.some(({ login }) => sameName(login, name)),
};

const PATH_TESTS: Tests<string> = {
  path: (path, folder) => path.startsWith(folder.replace(/^\//, "")),
  filename: (path, name) => path.slice(path.lastIndexOf("/") + 1).includes(name),
  extension: (path, extension) => path.endsWith(`.${extension}`),
};

/** A qualifier that the hub does not know narrows nothing. */
const passes = <Item>(item: Item, tests: Tests<Item>, qualifiers: Qualifier[]) =>
  qualifiers.every(
    ({ name, value, isNegated }) => !Object.hasOwn(tests, name) || tests[name]?.(item, value) !== isNegated,
  );

function parse(c: Call) {
  const { q } = queryOf(c, { q: z.string().trim().min(1) });
  const terms: string[] = [];
  const qualifiers: Qualifier[] = [];
  for (const [, minus, name, quoted, bare] of q.toLowerCase().matchAll(/(?:(-?)([a-z]+):)?(?:"([^"]*)"|(\S+))/g)) {
    const value = quoted ?? bare ?? "";
    if (name) qualifiers.push({ name, value, isNegated: minus === "-" });
    else if (value) terms.push(value);
  }
  return { terms, qualifiers, repos: reposIn(c, qualifiers) };
}

/** As on GitHub, each further `repo:`, `org:` or `user:` widens the search. */
function reposIn({ var: { world, token } }: Call, qualifiers: Qualifier[]): Repo[] {
  const visible = world.state.repos.filter((repo) => roleOf(world, repo, token));
  const scopes = qualifiers.filter(({ name, isNegated }) => SCOPES.includes(name) && !isNegated);
  if (scopes.length === 0) return visible;
  const found = visible.filter((repo) =>
    scopes.some(({ name, value }) => sameName(name === "repo" ? fullName(repo) : repo.owner.login, value)),
  );
  return found.length > 0 ? found : invalid("Search", "The listed users and repositories cannot be searched.", "q");
}

const results = <Item>(c: Call, found: Item[], show: (item: Item) => object) => ({
  total_count: found.length,
  incomplete_results: false,
  items: paged(c, found.slice(0, MAX_RESULTS)).map((item) => ({ ...show(item), score: 1 })),
});

export const search = new Hono<Env>()
  .get("/issues", (c) => {
    const { terms, qualifiers, repos } = parse(c);
    const { sort, order } = queryOf(c, { sort: z.string().optional(), order: direction.default("desc") });
    const places = qualifiers.find(({ name }) => name === "in")?.value.split(",") ?? ["title", "body", "comments"];
    const hasTerms = ({ title, body, comments }: Issue) => {
      const texts = Object.entries({ title, body, comments: comments.map((comment) => comment.body).join("\n") });
      return terms.every((term) =>
        texts.some(([place, text]) => places.includes(place) && text?.toLowerCase().includes(term)),
      );
    };
    const found = repos
      .flatMap((repo) => repo.issues.map((issue) => ({ ...issue, repo })))
      .filter((issue) => passes(issue, ISSUE_TESTS, qualifiers) && hasTerms(issue));
    const ordered = arrange(found, { sort, direction: order });
    return c.json({
      ...results(c, ordered, (issue) => issueShape(c.var.world, issue.repo, issue)),
      search_type: "lexical",
    });
  })

  .get("/code", async (c) => {
    const { world } = c.var;
    const { terms, qualifiers, repos } = parse(c);
    if (terms.length === 0 && !qualifiers.some(({ name }) => name === "filename")) {
      invalid("Search", "Must include at least one search term", "q");
    }
    const found = [];
    for (const repo of repos) {
      const git = world.git(repo);
      const commit = await git.resolve("HEAD");
      if (!commit) continue;
      const paths = terms.length > 0 && new Set(await git.filesWith(commit, terms));
      for (const entry of await git.tree("-r", commit)) {
        const matches = (!paths || paths.has(entry.path)) && passes(entry.path.toLowerCase(), PATH_TESTS, qualifiers);
        if (matches) found.push({ repo, commit, entry });
      }
    }
    return c.json(
      results(c, found, ({ repo, commit, entry }) => {
        const { name, path, sha, url, git_url, html_url } = contentShape(world, repo, commit, entry);
        return { name, path, sha, url, git_url, html_url, repository: repoShape(world, repo) };
      }),
    );
  });
