import { sql } from "drizzle-orm";
import { db } from "@/db";
import { isTakingWork } from "@/lib/server/chores";

export const dynamic = "force-dynamic";

export async function GET(): Promise<Response> {
  const unavailable = (message: string) => Response.json({ error: { code: "unavailable", message } }, { status: 503 });
  if (!isTakingWork()) return unavailable("Foreman is starting or stopping.");
  return db()
    .execute(sql`select 1`)
    .then(
      () => Response.json({ status: "ok" }),
      () => unavailable("The database does not answer."),
    );
}
