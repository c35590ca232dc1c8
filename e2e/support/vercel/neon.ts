import { connect } from "node:net";
import { createWebSocketStream, WebSocketServer } from "ws";

/** What outlasts a transaction, and so cannot work through a pooler that hands out connections by the transaction. */
const FORBIDDEN = /\0\s*(?:listen|set(?! local| transaction)|prepare)\s[^\0]*|pg_(?:try_)?advisory_lock\w*/i;

/** Neon's WebSocket endpoint, in front of a real Postgres. It notes what the pooler would not allow. */
export function neonProxy(server, postgresUrl) {
  const { username, password, port, pathname } = new URL(postgresUrl);
  const urlAt = (host) => `postgres://${username}:${password}@${host}.neon.test${pathname}`;
  const forbidden = [];
  const sockets = new WebSocketServer({ server }).on("connection", (socket, request) => {
    const [client, postgres] = [createWebSocketStream(socket), connect(Number(port), "127.0.0.1").setNoDelay()];
    if (request.headers.host.includes("-pooler"))
      socket.on("message", (bytes) => forbidden.push(...(FORBIDDEN.exec(String(bytes)) ?? [])));
    client.pipe(postgres).pipe(client);
    client.on("error", () => postgres.destroy());
    postgres.on("error", () => client.destroy());
  });
  return {
    forbidden,
    env: { DATABASE_URL: urlAt("ep-test-pooler"), DATABASE_URL_UNPOOLED: urlAt("ep-test") },
    close() {
      for (const socket of sockets.clients) socket.terminate();
    },
  };
}
