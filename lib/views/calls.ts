import { and, desc, eq, inArray } from "drizzle-orm";
import { z } from "zod";
import { db } from "@/db";
import { CALL_STATUSES, type Call, calls } from "@/db/schema";
import { visibleTo } from "@/lib/auth/access";
import type { Viewer } from "@/lib/auth/viewer";
import { before, pageQuery, repoFilter, someOf, toList, type Wire } from "./list";

export const callsQuery = pageQuery.extend({
  status: someOf(CALL_STATUSES),
  runId: z.string().optional(),
  tool: z.string().optional(),
  repo: repoFilter,
});

export const toCallView = ({ position, key, circumstances, ...call }: Call) => call;
export type CallView = Wire<ReturnType<typeof toCallView>>;

export async function listCalls(viewer: Viewer, query: z.infer<typeof callsQuery>) {
  const { status, runId, tool, repo, limit, cursor } = query;
  const rows = await db()
    .select()
    .from(calls)
    .where(
      and(
        visibleTo(viewer, calls.repo),
        before(calls.position, cursor),
        status && inArray(calls.status, status),
        runId ? eq(calls.runId, runId) : undefined,
        tool ? eq(calls.tool, tool) : undefined,
        repo ? eq(calls.repo, repo) : undefined,
      ),
    )
    .orderBy(desc(calls.position))
    .limit(limit + 1);
  return toList(rows, limit, toCallView);
}
