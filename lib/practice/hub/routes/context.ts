import type { Context, MiddlewareHandler } from "hono";
import { z } from "zod";
import { atLeast, findToken } from "../access";
import type { Scene } from "../announce";
import { invalid, missing, refuse } from "../refusals";
import { type Issue, isPull, type PullRequest, type Role, type Token } from "../state";

const MAX_BODY_CHARS = 65_536;

/** `repo` and `role` are set only under /repos. */
export type Env = { Variables: Scene & { token: Token; role: Role } };
export type Call = Context<Env>;

export const authenticate: MiddlewareHandler<Env> = (c, next) => {
  const header = c.req.header("authorization");
  const token = findToken(c.var.world, header) ?? refuse(401, header ? "Bad credentials" : "Requires authentication");
  c.set("token", token);
  c.set("actor", token.account);
  return next();
};

export const param = (c: Call, name: string) => c.req.param(name) ?? "";
export const repoNameOf = (c: Call) => `${param(c, "owner")}/${param(c, "repo")}`;

/** Refuses a caller below `role`, unless the thing is their own. */
export function need({ var: { role, token } }: Call, needed: Role, own?: Pick<Issue, "author">): void {
  if (atLeast(role, needed) || own?.author.id === token.account.id) return;
  refuse(403, `Resource not accessible by ${token.installation ? "integration" : "personal access token"}`);
}

export const issueOf = (c: Call): Issue => c.var.repo.issues[Number(param(c, "number")) - 1] ?? missing();

export function pullOf(c: Call): PullRequest {
  const issue = issueOf(c);
  return isPull(issue) ? issue : missing();
}

export async function commitAt({ var: { world, repo } }: Call, ref: string, status: 404 | 422 = 422): Promise<string> {
  return (await world.git(repo).resolve(ref)) ?? refuse(status, `No commit found for the ref ${ref}`);
}

export const title = z.string().trim().min(1).max(256);
export const markdown = z
  .string()
  .refine((text) => [...text].length <= MAX_BODY_CHARS, `Body is too long (maximum is ${MAX_BODY_CHARS} characters)`);
export const remark = markdown.refine((text) => text.trim(), "Body cannot be blank");
export const moment = z.string().transform(Date.parse).pipe(z.number("must be an ISO 8601 time"));
export const direction = z.enum(["asc", "desc"]);

function checked<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [problem] = parsed.error.issues;
  invalid("Request", problem?.message ?? "", problem?.path.join("."));
}

export async function bodyOf<Value>(c: Call, schema: z.ZodType<Value>): Promise<Value> {
  const text = await c.req.text();
  let json: unknown;
  try {
    json = JSON.parse(text || "{}");
  } catch {
    refuse(400, "Problems parsing JSON");
  }
  return checked(schema, json);
}

export const queryOf = <Shape extends z.ZodRawShape>(c: Call, shape: Shape) => checked(z.object(shape), c.req.query());

type Dated = { id: number; createdAt: string; updatedAt: string };

/** Keeps what changed at or after `since`, in the order asked for. */
export function arrange<Item extends Dated>(items: Item[], by: { since?: number; sort?: string; direction: string }) {
  const key = by.sort === "updated" ? "updatedAt" : "createdAt";
  const sorted = items
    .filter(({ updatedAt }) => Date.parse(updatedAt) >= (by.since ?? 0))
    .sort((one, other) => one[key].localeCompare(other[key]) || one.id - other.id);
  return by.direction === "desc" ? sorted.reverse() : sorted;
}

/** The page that was asked for. Sets the Link header. */
export function paged<Item>(c: Call, items: Item[], usualSize = 30): Item[] {
  const positive = (name: string) => Math.max(0, Math.floor(Number(c.req.query(name))));
  const size = Math.min(positive("per_page"), 100) || usualSize;
  const page = positive("page") || 1;
  const last = Math.ceil(items.length / size);
  const relations = { ...(page > 1 && { prev: page - 1, first: 1 }), ...(page < last && { next: page + 1, last }) };
  const links = Object.entries(relations).map(([relation, number]) => {
    const url = new URL(c.req.url);
    url.searchParams.set("page", String(number));
    return `<${url}>; rel="${relation}"`;
  });
  if (links.length > 0) c.header("link", links.join(", "));
  return items.slice((page - 1) * size, page * size);
}
