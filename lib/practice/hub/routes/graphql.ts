import { buildSchema, GraphQLError, graphql } from "graphql";
import { Hono } from "hono";
import { z } from "zod";
import { atLeast, roleOf } from "../access";
import { closes, setDraft } from "../pulls";
import { issuePage, nodeIdOf } from "../shapes/issues";
import { type Issue, isPull, type PullRequest, type Repo } from "../state";
import { authenticate, bodyOf, type Call, type Env } from "./context";

const THREAD =
  "id: ID!, number: Int!, title: String!, url: String!, state: String!, lastEditedAt: String, editor: Actor";

/** The part of GitHub's schema that the hub serves. */
const schema = buildSchema(`
  type Query { repository(owner: String!, name: String!): Repository }
  type Repository { issue(number: Int!): Issue, pullRequest(number: Int!): PullRequest }
  type Actor { login: String! }
  type Issue {
    ${THREAD}
    closedByPullRequestsReferences(first: Int!, includeClosedPrs: Boolean = false): PullRequestConnection
  }
  type PullRequest { ${THREAD}, isDraft: Boolean!, headRefOid: String! }
  type PullRequestConnection { nodes: [PullRequest] }

  input MarkPullRequestReadyForReviewInput { pullRequestId: ID!, clientMutationId: String }
  input ConvertPullRequestToDraftInput { pullRequestId: ID!, clientMutationId: String }
  type DraftPayload { pullRequest: PullRequest, clientMutationId: String }
  type Mutation {
    markPullRequestReadyForReview(input: MarkPullRequestReadyForReviewInput!): DraftPayload
    convertPullRequestToDraft(input: ConvertPullRequestToDraftInput!): DraftPayload
  }
`);

const document = z.object({ query: z.string(), variables: z.record(z.string(), z.unknown()).nullish() });

function fail(type: string, message: string): never {
  throw new GraphQLError(message, { extensions: { type } });
}

const unresolved = (what: string) => fail("NOT_FOUND", `Could not resolve to ${what}.`);

function resolvers({ var: { world, token, actor } }: Call) {
  const visible = world.state.repos.filter((repo) => roleOf(world, repo, token));

  const node = (repo: Repo, issue: Issue): object => ({
    id: nodeIdOf(issue),
    number: issue.number,
    title: issue.title,
    url: issuePage(world, repo, issue),
    state: issue.pull?.merge ? "MERGED" : issue.state.toUpperCase(),
    lastEditedAt: issue.lastEdit?.at,
    // GraphQL names a bot without the suffix that REST gives it.
    editor: issue.lastEdit && { login: issue.lastEdit.by.login.replace(/\[bot\]$/, "") },
    isDraft: issue.pull?.draft,
    headRefOid: issue.pull?.head.sha,
    closedByPullRequestsReferences({ first, includeClosedPrs }: { first: number; includeClosedPrs: boolean }) {
      const isListed = ({ state, pull }: PullRequest) => includeClosedPrs || state === "open" || pull.merge;
      const closers = repo.issues.filter(isPull).filter((request) => isListed(request) && closes(repo, request, issue));
      return { nodes: closers.slice(0, first).map((request) => node(repo, request)) };
    },
  });

  const finder =
    (repo: Repo, kind: "an Issue" | "a PullRequest") =>
    ({ number }: { number: number }) => {
      const issue = repo.issues[number - 1];
      const isOfKind = issue && isPull(issue) === (kind === "a PullRequest");
      return isOfKind ? node(repo, issue) : unresolved(`${kind} with the number of ${number}`);
    };

  const drafting =
    (draft: boolean) =>
    ({ input }: { input: { pullRequestId: string } }) =>
      world.change(async () => {
        for (const repo of visible) {
          const request = repo.issues.filter(isPull).find((issue) => nodeIdOf(issue) === input.pullRequestId);
          if (!request) continue;
          if (request.author.id !== actor.id && !atLeast(roleOf(world, repo, token), "write")) {
            fail("FORBIDDEN", `${actor.login} does not have permission to change this pull request.`);
          }
          if (request.state !== "open") fail("UNPROCESSABLE", "The pull request is closed.");
          await setDraft({ world, repo, actor }, request, draft);
          return { ...input, pullRequest: node(repo, request) };
        }
        return unresolved(`a node with the global id of '${input.pullRequestId}'`);
      });

  return {
    repository({ owner, name }: { owner: string; name: string }) {
      const repo = world.findRepo(`${owner}/${name}`);
      if (!repo || !visible.includes(repo)) return unresolved(`a Repository with the name '${owner}/${name}'`);
      return { issue: finder(repo, "an Issue"), pullRequest: finder(repo, "a PullRequest") };
    },
    markPullRequestReadyForReview: drafting(false),
    convertPullRequestToDraft: drafting(true),
  };
}

export const graphqlApi = new Hono<Env>().post("/", authenticate, async (c) => {
  const { query: source, variables: variableValues } = await bodyOf(c, document);
  const { data, errors } = await graphql({ schema, source, variableValues, rootValue: resolvers(c) });
  return c.json({
    data,
    errors: errors?.map(({ message, path, extensions }) => ({ type: extensions.type, path, message })),
  });
});
