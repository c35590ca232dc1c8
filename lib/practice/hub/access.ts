import { randomBytes } from "node:crypto";
import { decode, verify } from "hono/jwt";
import { refuse } from "./refusals";
import type { Account, App, Repo, Role, Token } from "./state";
import type { World } from "./world";

const RANKS: Record<Role, number> = { read: 1, triage: 2, write: 3, admin: 4 };
const JWT_LIFE_SECONDS = 600;

export const atLeast = (role: Role | null, needed: Role) => role !== null && RANKS[role] >= RANKS[needed];

export function issueToken(world: World, account: Account, installation?: Token["installation"]): string {
  const value = `${installation ? "ghs" : "ghp"}_${randomBytes(18).toString("hex")}`;
  world.state.tokens.push({ value, account, installation });
  return value;
}

function credentialIn(authorization = ""): string {
  const [scheme = "", value = ""] = authorization.trim().split(/\s+/);
  if (/^basic$/i.test(scheme)) return Buffer.from(value, "base64").toString().split(":").findLast(Boolean) ?? "";
  return /^(?:token|bearer)$/i.test(scheme) ? value : "";
}

export function findToken(world: World, authorization?: string): Token | undefined {
  const value = credentialIn(authorization);
  const token = world.state.tokens.find((known) => known.value === value);
  return token?.installation && Date.parse(token.installation.expiresAt) <= Date.now() ? undefined : token;
}

/** The App that signed the request's JSON web token. */
export async function authenticateApp(world: World, authorization?: string): Promise<App> {
  try {
    const jwt = credentialIn(authorization);
    const { iss, exp = Number.POSITIVE_INFINITY } = decode(jwt).payload;
    const app = world.state.apps.find(({ id }) => String(id) === String(iss));
    if (!app || exp > Date.now() / 1000 + JWT_LIFE_SECONDS) throw new Error("Unknown issuer, or too long a life.");
    await verify(jwt, app.publicKey, "RS256");
    return app;
  } catch {
    refuse(401, "A JSON web token could not be decoded");
  }
}

/** The role that someone was given, as opposed to what everyone has on a public repository. */
export function grantedRole(repo: Repo, { id }: Account): Role | null {
  return repo.owner.id === id ? "admin" : (repo.roles.find(({ accountId }) => accountId === id)?.role ?? null);
}

export function roleOf(world: World, repo: Repo, { account, installation }: Pick<Token, "account" | "installation">) {
  const granted = installation
    ? installation.repoIds.includes(repo.id) && world.state.apps.find(({ id }) => id === installation.appId)?.role
    : grantedRole(repo, account);
  return granted || (repo.private ? null : "read");
}
