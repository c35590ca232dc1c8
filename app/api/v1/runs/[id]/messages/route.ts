import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { requireWork, visibleRun } from "@/lib/auth/access";
import { LIMITS } from "@/lib/limits";
import { steerRun } from "@/lib/runs/control";
import { toRunSummary } from "@/lib/views/runs";

const body = z.object({ text: z.string("is required").trim().max(LIMITS.githubBodyChars) });

export const POST = endpoint({ body }, async ({ viewer, id, body: { text } }) => {
  await requireWork(viewer, (await visibleRun(viewer, id)).repo, "steer_line");
  await steerRun(id, viewer.principal, text);
  return toRunSummary(await visibleRun(viewer, id));
});
