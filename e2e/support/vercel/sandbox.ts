import { randomUUID } from "node:crypto";
import { cp, mkdir, readFile, rm } from "node:fs/promises";
import path from "node:path";
import { Hono } from "hono";
import { startSession } from "./session";

const failure = (c, status, code) => c.json({ error: { code, message: code } }, status);
const ndjson = (c, lines) =>
  c.body(lines.map((line) => `${JSON.stringify(line)}\n`).join(""), 200, { "content-type": "application/x-ndjson" });
const copy = (from, to) => cp(from, to, { recursive: true, verbatimSymlinks: true });

/** Vercel Sandbox. `created` and `policies` record what was asked of it, and `beforeCreate` can hold a creation up. */
export function sandboxService(root) {
  const [boxes, sessions, snapshots] = [new Map(), new Map(), new Map()];
  const service = { boxes, sessions, snapshots, created: [], policies: [], beforeCreate: async () => {} };

  async function boot(box) {
    box.session = await startSession(box);
    sessions.set(box.session.shown.id, box.session);
  }
  const shown = ({ name, persistent = true, tags, session: { shown: session } }) => {
    const { id: currentSessionId, status, createdAt, updatedAt } = session;
    return { sandbox: { name, persistent, tags, currentSessionId, status, createdAt, updatedAt }, session, routes: [] };
  };

  const ofSession = new Hono()
    .use(async (c, next) => {
      const session = sessions.get(c.req.param("id"));
      if (session?.shown.status !== "running") return failure(c, 410, "sandbox_stopped");
      c.set("session", session);
      await next();
    })
    .post("/cmd", async (c) => {
      const asked = await c.req.json();
      const command = c.var.session.run(asked);
      if (!asked.wait) return c.json({ command: command.shown });
      await command.ended;
      return ndjson(c, [{ command: command.shown }, ...command.logs, { command: command.shown }]);
    })
    .use("/cmd/:command/*", async (c, next) => {
      c.set("command", c.var.session.commands.get(c.req.param("command")));
      return c.var.command ? next() : failure(c, 404, "not_found");
    })
    .get("/cmd/:command", async (c) =>
      c.json({ command: await c.var.command[c.req.query("wait") ? "ended" : "shown"] }),
    )
    .get("/cmd/:command/logs", (c) => c.var.command.ended.then(() => ndjson(c, c.var.command.logs)))
    .post("/cmd/:command/kill", async (c) => {
      c.var.command.child.kill((await c.req.json()).signal);
      return c.json({ command: c.var.command.shown });
    })
    .post("/fs/write", (c) => c.var.session.unpack(c.req.raw.body, c.req.header("x-cwd")).then(() => c.json({})))
    .post("/fs/read", async (c) =>
      readFile(path.resolve(c.var.session.shown.cwd, (await c.req.json()).path)).then(
        (content) => c.body(content, 200, { "content-type": "application/octet-stream" }),
        ({ code }) => failure(c, code === "ENOENT" ? 404 : 400, code),
      ),
    )
    .post("/network-policy", async (c) => {
      const { session } = c.var;
      session.policy = await c.req.json();
      service.policies.push({ name: session.name, policy: session.policy });
      return c.json({ session: session.shown });
    })
    .post("/snapshot", async (c) => {
      const { session } = c.var;
      const [id, at] = [`snap_${randomUUID()}`, Date.now()];
      const times = { createdAt: at, updatedAt: at, expiresAt: at + (await c.req.json()).expiration };
      await session.stop();
      await copy(session.shown.cwd, path.join(root, id));
      snapshots.set(id, {
        id,
        sourceSessionId: session.shown.id,
        status: "created",
        region: "",
        sizeBytes: 1,
        ...times,
      });
      return c.json({ snapshot: snapshots.get(id), session: session.shown });
    });

  service.routes = new Hono()
    .post("/v3/sandboxes", async (c) => {
      const asked = await c.req.json();
      await service.beforeCreate(asked);
      if (boxes.has(asked.name)) return failure(c, 409, "conflict");
      if (asked.source && !snapshots.has(asked.source.snapshotId)) return failure(c, 410, "snapshot_not_found");
      const box = { ...asked, folder: path.join(root, randomUUID()) };
      await (asked.source ? copy(path.join(root, asked.source.snapshotId), box.folder) : mkdir(box.folder));
      await boot(box);
      boxes.set(box.name, box);
      service.created.push(asked);
      return c.json(shown(box));
    })
    .get("/v2/sandboxes", (c) => {
      const [key, value] = c.req.query("tags").split(":");
      const sandboxes = [...boxes.values()]
        .filter(({ tags }) => tags?.[key] === value)
        .map((box) => shown(box).sandbox);
      return c.json({ sandboxes, pagination: { count: sandboxes.length, next: null } });
    })
    .route("/v2/sandboxes/sessions/:id", ofSession)
    .on(["GET", "DELETE"], "/v2/sandboxes/snapshots/:id", (c) => {
      const snapshot = snapshots.get(c.req.param("id"));
      if (c.req.method === "DELETE") snapshots.delete(c.req.param("id"));
      return snapshot ? c.json({ snapshot }) : failure(c, 404, "not_found");
    })
    .on(["GET", "DELETE"], "/v2/sandboxes/:name", async (c) => {
      const box = boxes.get(c.req.param("name"));
      if (!box) return failure(c, 404, "not_found");
      if (c.req.query("resume") === "true" && box.session.shown.status === "stopped") await boot(box);
      if (c.req.method === "DELETE") {
        boxes.delete(box.name);
        await box.session.stop();
        await rm(box.folder, { recursive: true, force: true });
      }
      return c.json(shown(box));
    });

  service.close = () => Promise.all([...boxes.values()].map(({ session }) => session.stop()));
  return service;
}
