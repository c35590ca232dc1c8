import { endpoint } from "@/app/api/v1/endpoint";
import { requireWrite, visibleRepo } from "@/lib/auth/access";
import { nextCall, runCall } from "@/lib/catalog/manual";
import { showOnceEnded, visibleCall } from "@/lib/views/calls";
import { inRepo } from "@/lib/views/catalog";

/** The id `next` stands for the oldest call that is approved and not started. */
export const POST = endpoint({ query: inRepo }, async ({ viewer, id, query }) => {
  const repos = query.repo ? [visibleRepo(viewer, query.repo)] : Object.keys(viewer.repos);
  const call = await (id === "next" ? nextCall(repos) : visibleCall(viewer, id));
  requireWrite(viewer, call.repo, "Running a call");
  return showOnceEnded(viewer, (await runCall(call)).id);
});
