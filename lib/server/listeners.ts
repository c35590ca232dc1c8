import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { unescape as decode } from "node:querystring";

function refuse(response: ServerResponse, status: number, code: string, message: string): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { code, message } }));
}

/** The engine's routes take no credentials, so nothing under their folder is served to the outside, however it is spelled. */
function isEnginePath(url: string): boolean {
  const [path = ""] = url.split("?");
  return /well-known/i.test(decode(decode(decode(path))));
}

/** The port is taken at once, so that a clash is reported before anything else starts. */
export async function listenPublicly(
  host: string,
  port: number,
  app: () => RequestListener | undefined,
): Promise<Server> {
  const server = createServer((request, response) => {
    if (isEnginePath(request.url ?? "")) return refuse(response, 404, "not_found", "There is nothing here.");
    const handle = app();
    return handle ? handle(request, response) : refuse(response, 503, "unavailable", "Foreman is starting.");
  });
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new Error(
      error.code === "EADDRINUSE"
        ? `PORT ${port} is in use. Stop what is using it, or set PORT to another.`
        : `Foreman cannot listen on FACTORY_HOST ${host} and PORT ${port}: ${error.message}`,
    );
  });
  return server;
}

/** Where the engine calls itself: loopback, and under a path that no other program or web page on the machine knows. */
export async function listenForEngine(app: Promise<RequestListener>): Promise<{ server: Server; url: string }> {
  const prefix = `/${randomBytes(16).toString("hex")}`;
  const server = createServer(async (request, response) => {
    if (!request.url?.startsWith(`${prefix}/`)) return refuse(response, 404, "not_found", "There is nothing here.");
    request.url = request.url.slice(prefix.length);
    (await app)(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}` };
}
