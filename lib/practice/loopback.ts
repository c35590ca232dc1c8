import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";

const LOOPBACK_NAMES = ["127.0.0.1", "localhost"];

interface Listener {
  url: string;
  /** Ends open requests too. */
  close(): Promise<void>;
}

export async function listen(port: number, handle: (request: Request) => Response | Promise<Response>) {
  // A web page can point its own host name at 127.0.0.1, and would then be allowed to read the replies.
  const guarded = (request: Request) =>
    LOOPBACK_NAMES.includes(new URL(request.url).hostname)
      ? handle(request)
      : new Response("This server answers only as 127.0.0.1 or localhost.", { status: 421 });
  // Next.js shares this process, and needs the global Request and Response left as they are.
  const server = createServer(
    { keepAliveTimeout: 60_000 },
    getRequestListener(guarded, { overrideGlobalObjects: false }),
  );
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  } satisfies Listener;
}
