import { spawn } from "node:child_process";
import { pipeline, Readable } from "node:stream";
import type { ReadableStream as NodeStream } from "node:stream/web";
import { Hono } from "hono";
import { atLeast, findToken, roleOf } from "../access";
import { gitEnv } from "../git";
import { followBranches } from "../pulls";
import { type Call, type Env, repoNameOf } from "./context";

const TIMEOUT_MS = 15 * 60_000;
const SERVICES = ["git-upload-pack", "git-receive-pack"];

/** Runs `git http-backend` as a CGI program. */
async function backend(c: Call, dir: string, path: string): Promise<Response> {
  const child = spawn("git", ["-c", "http.receivepack=true", "-c", "receive.hideRefs=refs/pull", "http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    timeout: TIMEOUT_MS,
    env: gitEnv({
      GIT_PROJECT_ROOT: dir,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: c.req.header("git-protocol") ?? "",
      PATH_INFO: path,
      REQUEST_METHOD: c.req.method,
      QUERY_STRING: new URL(c.req.url).search.slice(1),
      CONTENT_TYPE: c.req.header("content-type") ?? "",
      HTTP_CONTENT_ENCODING: c.req.header("content-encoding") ?? "",
    }) as NodeJS.ProcessEnv,
  });
  child.on("error", (error) => child.stdout.destroy(error));
  const { body } = c.req.raw;
  // A client that goes away shows as a short input, which git reports by itself.
  pipeline(body ? Readable.fromWeb(body as NodeStream) : Readable.from([]), child.stdin, () => {});

  const output: AsyncIterableIterator<Buffer> = child.stdout[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (!start.includes("\r\n\r\n")) {
    const { done, value } = await output.next();
    if (done) throw new Error("git http-backend ended without an answer.");
    start = Buffer.concat([start, value]);
  }
  const end = start.indexOf("\r\n\r\n");
  const fields = start
    .subarray(0, end)
    .toString()
    .matchAll(/^([\w-]+): (.*)$/gm);
  const headers = new Headers([...fields].map(([, name = "", value = ""]): [string, string] => [name, value]));
  const rest = new ReadableStream({
    start: (controller) => controller.enqueue(start.subarray(end + 4)),
    async pull(controller) {
      const { done, value } = await output.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void child.kill(),
  });
  return new Response(rest, { status: Number.parseInt(headers.get("status") ?? "200", 10), headers });
}

async function serve(c: Call, service: string | undefined, path: string): Promise<Response> {
  const { world } = c.var;
  const token = findToken(world, c.req.header("authorization"));
  const repo = world.findRepo(repoNameOf(c).replace(/\.git$/, ""));
  const isOpenToAll = repo && !repo.private && service === "git-upload-pack" && !c.req.header("authorization");
  if (isOpenToAll) return backend(c, world.git(repo).dir, path);
  if (!token) return c.text("Invalid username or token.", 401, { "www-authenticate": 'Basic realm="GitHub"' });
  const role = repo && roleOf(world, repo, token);
  if (!repo || !role) return c.text("Repository not found.", 404);
  if (!service || !SERVICES.includes(service)) return c.text("Only git's smart protocol is served.", 403);
  const isPush = service === "git-receive-pack";
  if (isPush && !atLeast(role, "write")) return c.text("Write access to repository not granted.", 403);

  const response = await backend(c, world.git(repo).dir, path);
  if (!isPush || c.req.method === "GET") return response;
  // By the time that `git push` returns, pull requests have followed it.
  const report = await response.arrayBuffer();
  await world.change(() => followBranches({ world, repo, actor: token.account }));
  return new Response(report, response);
}

export const transport = new Hono<Env>()
  .get("/:owner/:repo/info/refs", (c) => serve(c, c.req.query("service"), "/info/refs"))
  .post("/:owner/:repo/git-upload-pack", (c) => serve(c, "git-upload-pack", "/git-upload-pack"))
  .post("/:owner/:repo/git-receive-pack", (c) => serve(c, "git-receive-pack", "/git-receive-pack"));
