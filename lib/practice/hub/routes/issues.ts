import { Hono } from "hono";
import { z } from "zod";
import { atLeast, grantedRole } from "../access";
import { addLabels, editIssue, openIssue, removeLabel, replaceLabels, setAssignees, setState } from "../issues";
import { setPullState } from "../pulls";
import { invalid } from "../refusals";
import { eventShape, issueShape, labelShape } from "../shapes/issues";
import { type Account, type Issue, isPull, sameName } from "../state";
import {
  arrange,
  bodyOf,
  type Call,
  direction,
  type Env,
  issueOf,
  markdown,
  moment,
  need,
  paged,
  param,
  queryOf,
  title,
} from "./context";

const labelName = z.string().trim().min(1).max(50);
const labels = z.array(z.union([labelName, z.object({ name: labelName }).transform(({ name }) => name)]));
const logins = z.array(z.string());
const fields = z.object({ title, body: markdown.nullish(), labels: labels.optional(), assignees: logins.optional() });
const changes = fields.partial().extend({
  state: z.enum(["open", "closed"]).optional(),
  state_reason: z.enum(["completed", "not_planned", "duplicate", "reopened"]).nullish(),
});

const shown = (c: Call, issue: Issue) => issueShape(c.var.world, c.var.repo, issue);
const labelsOf = (c: Call, issue: Issue) => issue.labels.map((label) => labelShape(c.var.world, c.var.repo, label));
export const hasLabel = (issue: Issue, name: string) => issue.labels.some((label) => sameName(label.name, name.trim()));

function assignable({ var: { world, repo } }: Call, login: string): Account | undefined {
  const account = world.findAccount(login);
  return account && grantedRole(repo, account) ? account : undefined;
}

/** GitHub drops labels and assignees, without a word, when the caller may not set them. */
function triageFields(c: Call, given: { labels?: string[]; assignees?: string[] }) {
  if (!atLeast(c.var.role, "triage")) return {};
  const assignees = given.assignees?.map(
    (login) => assignable(c, login) ?? invalid("Issue", `${login} cannot be assigned`, "assignees"),
  );
  return { labels: given.labels, assignees };
}

export const issues = new Hono<Env>()
  .get("/", (c) => {
    const query = queryOf(c, {
      state: z.enum(["open", "closed", "all"]).default("open"),
      labels: z.string().default(""),
      creator: z.string().optional(),
      assignee: z.string().optional(),
      since: moment.optional(),
      sort: z.enum(["created", "updated", "comments"]).default("created"),
      direction: direction.default("desc"),
    });
    const { state, creator, assignee } = query;
    const wanted = query.labels.split(",").filter(Boolean);
    const isAssigned = ({ assignees }: Issue, to: string) =>
      to === "none" ? assignees.length === 0 : assignees.some(({ login }) => to === "*" || sameName(login, to));
    const found = arrange(c.var.repo.issues, query)
      .filter((issue) => (state === "all" || issue.state === state) && wanted.every((name) => hasLabel(issue, name)))
      .filter(
        (issue) => (!creator || sameName(issue.author.login, creator)) && (!assignee || isAssigned(issue, assignee)),
      );
    const sign = query.direction === "asc" ? 1 : -1;
    if (query.sort === "comments") found.sort((one, other) => sign * (one.comments.length - other.comments.length));
    return c.json(paged(c, found).map((issue) => shown(c, issue)));
  })

  .post("/", async (c) => {
    const given = await bodyOf(c, fields);
    const issue = await openIssue(c.var, { title: given.title, body: given.body, ...triageFields(c, given) });
    return c.json(shown(c, issue), 201);
  })

  .get("/:number", (c) => c.json(shown(c, issueOf(c))))

  .patch("/:number", async (c) => {
    const issue = issueOf(c);
    const given = await bodyOf(c, changes);
    need(c, given.title !== undefined || given.body !== undefined ? "write" : "triage", issue);
    const { labels, assignees } = triageFields(c, given);
    await editIssue(c.var, issue, { title: given.title, body: given.body });
    if (labels) await replaceLabels(c.var, issue, labels);
    if (assignees) await setAssignees(c.var, issue, assignees);
    if (given.state && isPull(issue)) await setPullState(c.var, issue, given.state);
    else if (given.state) await setState(c.var, issue, given.state, given.state_reason);
    return c.json(shown(c, issue));
  })

  .get("/:number/events", (c) =>
    c.json(paged(c, issueOf(c).events).map((event) => eventShape(c.var.world, c.var.repo, event))),
  )

  .get("/:number/labels", (c) => c.json(paged(c, labelsOf(c, issueOf(c)))))

  .post("/:number/labels", async (c) => {
    const issue = issueOf(c);
    need(c, "triage");
    const names = await bodyOf(
      c,
      z.union([z.object({ labels: labels.min(1) }).transform((body) => body.labels), labels]),
    );
    await addLabels(c.var, issue, names);
    return c.json(labelsOf(c, issue));
  })

  .delete("/:number/labels/:name", async (c) => {
    const issue = issueOf(c);
    need(c, "triage");
    await removeLabel(c.var, issue, param(c, "name"));
    return c.json(labelsOf(c, issue));
  })

  .on(["POST", "DELETE"], "/:number/assignees", async (c) => {
    const issue = issueOf(c);
    need(c, "triage");
    const { assignees } = await bodyOf(c, z.object({ assignees: logins }));
    const isAdding = c.req.method === "POST";
    const wanted = isAdding
      ? [...issue.assignees, ...assignees.flatMap((login) => assignable(c, login) ?? [])]
      : issue.assignees.filter(({ login }) => !assignees.some((name) => sameName(name, login)));
    await setAssignees(c.var, issue, wanted);
    return c.json(shown(c, issue), isAdding ? 201 : 200);
  });
