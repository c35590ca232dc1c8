import { z } from "zod";

// The fields that intake reads. A webhook and the REST reply from which the sweep builds one both have them.

export const account = z.object({ login: z.string(), type: z.string().optional() });
export type Account = z.infer<typeof account>;

const number = z.int32().positive();
const text = z.string().nullish();

export const issue = z.object({
  number,
  title: z.string(),
  body: text,
  state: z.string().optional(),
  html_url: z.string().default(""),
  user: account.nullable().default(null),
  labels: z.array(z.object({ name: z.string() })).default([]),
  updated_at: z.string().optional(),
  pull_request: z.unknown().optional(),
});
export type Issue = z.infer<typeof issue>;

export const comment = z.object({
  id: z.number(),
  body: text,
  user: account.nullish(),
  created_at: z.string().optional(),
  updated_at: z.string().optional(),
});
export type Comment = z.infer<typeof comment>;

export const pullRequest = issue.extend({
  id: z.number().optional(),
  head: z.object({ ref: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullish() }),
});

export const isBot = ({ login, type }: Account) => type === "Bot" || login.endsWith("[bot]");
export const principalOf = ({ login }: Account) => `github:${login.toLowerCase()}`;
