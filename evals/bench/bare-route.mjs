// Loaded into the server's own process, so that the baseline shares its event loop and its database.
import { createHmac, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { sql } from "drizzle-orm";

const execute = (statement) => globalThis.foremanDatabase.database.execute(statement);
let table;

createServer(async (request, response) => {
  const body = await text(request);
  const signature = `sha256=${createHmac("sha256", process.env.GITHUB_WEBHOOK_SECRET).update(body).digest("hex")}`;
  if (!timingSafeEqual(Buffer.from(signature), Buffer.from(request.headers["x-hub-signature-256"])))
    return response.writeHead(401).end();
  table ??= execute(sql`create table bare (id text primary key, payload text)`).then();
  await table;
  await execute(sql`insert into bare values (${request.headers["x-github-delivery"]}, ${body})`);
  response.writeHead(202).end();
}).listen(Number(process.env.BARE_PORT), "127.0.0.1");
