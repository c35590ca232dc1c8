import { endpoint } from "@/app/api/v1/endpoint";
import { requireWrite } from "@/lib/auth/access";
import { resumeCheckpoint } from "@/lib/catalog/checkpoints";
import { showOnceEnded } from "@/lib/views/calls";
import { visibleCheckpoint } from "@/lib/views/catalog";

export const POST = endpoint({}, async ({ viewer, id }) => {
  const checkpoint = await visibleCheckpoint(viewer, id);
  requireWrite(viewer, checkpoint.repo, "Resuming a script");
  return showOnceEnded(viewer, (await resumeCheckpoint(checkpoint)).id);
});
