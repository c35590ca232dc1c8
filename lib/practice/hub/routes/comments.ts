import { Hono } from "hono";
import { z } from "zod";
import { addComment, editComment } from "../issues";
import { missing } from "../refusals";
import { commentShape } from "../shapes/issues";
import type { Comment, Issue } from "../state";
import {
  arrange,
  bodyOf,
  type Call,
  direction,
  type Env,
  issueOf,
  moment,
  need,
  paged,
  param,
  queryOf,
  remark,
} from "./context";

const fields = z.object({ body: remark });

const shown = (c: Call, issue: Issue, comment: Comment) => commentShape(c.var.world, c.var.repo, issue, comment);

/** Oldest first. A direction counts only together with a sort. */
export function commentOrder(c: Call) {
  const query = queryOf(c, {
    since: moment.optional(),
    sort: z.enum(["created", "updated"]).optional(),
    direction: direction.default("asc"),
  });
  return query.sort ? query : { ...query, direction: "asc" };
}

function list(c: Call, issues: Issue[]) {
  const all = issues.flatMap((issue) => issue.comments.map((comment) => ({ ...comment, issue })));
  return c.json(paged(c, arrange(all, commentOrder(c))).map((comment) => shown(c, comment.issue, comment)));
}

function commentOf(c: Call) {
  for (const issue of c.var.repo.issues) {
    const comment = issue.comments.find(({ id }) => String(id) === param(c, "id"));
    if (comment) return { issue, comment };
  }
  missing();
}

export const comments = new Hono<Env>()
  .get("/comments", (c) => list(c, c.var.repo.issues))

  .get("/comments/:id", (c) => {
    const { issue, comment } = commentOf(c);
    return c.json(shown(c, issue, comment));
  })

  .patch("/comments/:id", async (c) => {
    const { issue, comment } = commentOf(c);
    need(c, "write", comment);
    editComment(c.var, issue, comment, (await bodyOf(c, fields)).body);
    return c.json(shown(c, issue, comment));
  })

  .get("/:number/comments", (c) => list(c, [issueOf(c)]))

  .post("/:number/comments", async (c) => {
    const issue = issueOf(c);
    // Any person may comment on what they can read, but an App needs the permission.
    if (c.var.token.installation) need(c, "triage");
    return c.json(shown(c, issue, addComment(c.var, issue, (await bodyOf(c, fields)).body)), 201);
  });
