import { Hono } from "hono";
import { z } from "zod";
import { authenticateApp, issueToken } from "../access";
import { missing, refuse } from "../refusals";
import { appShape, installationShape, permissionsOf } from "../shapes/accounts";
import { repoShape } from "../shapes/repos";
import { sameName, timestamp } from "../state";
import { bodyOf, type Call, type Env, param, repoNameOf } from "./context";

const TOKEN_LIFE_MS = 60 * 60_000;

const appOf = (c: Call) => authenticateApp(c.var.world, c.req.header("authorization"));

export const apps = new Hono<Env>()
  .get("/app", async (c) => c.json(appShape(c.var.world, await appOf(c))))

  .get("/repos/:owner/:repo/installation", async (c) => {
    const app = await appOf(c);
    const repo = c.var.world.findRepo(repoNameOf(c));
    return c.json(repo && app.repoIds.includes(repo.id) ? installationShape(c.var.world, app, repo) : missing());
  })

  .post("/app/installations/:id/access_tokens", async (c) => {
    const { world } = c.var;
    const app = await appOf(c);
    if (String(app.installationId) !== param(c, "id")) missing();
    const { repositories } = await bodyOf(c, z.object({ repositories: z.array(z.string()).optional() }));
    const installed = world.state.repos.filter(({ id }) => app.repoIds.includes(id));
    const named = repositories?.map(
      (name) =>
        installed.find((repo) => sameName(repo.name, name)) ??
        refuse(422, `The repository ${name} does not exist or is not accessible to the installation.`),
    );
    const expiresAt = timestamp(Date.now() + TOKEN_LIFE_MS);
    const installation = { appId: app.id, repoIds: (named ?? installed).map(({ id }) => id), expiresAt };
    const reply = {
      token: await world.change(() => issueToken(world, world.account(`${app.slug}[bot]`), installation)),
      expires_at: expiresAt,
      permissions: permissionsOf(app),
      repository_selection: "selected",
      repositories: named?.map((repo) => repoShape(world, repo)),
    };
    return c.json(reply, 201);
  });
