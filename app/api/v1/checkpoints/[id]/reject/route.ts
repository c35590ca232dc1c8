import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { showCheckpoint, visibleCheckpoint } from "@/lib/views/catalog";
import { answerCard } from "@/lib/views/inbox";

export const POST = endpoint(
  { body: z.object({ reason: z.string().max(20_000).optional() }) },
  async ({ viewer, id, body }) => {
    await answerCard(viewer, (await visibleCheckpoint(viewer, id)).id, "reject", { text: body.reason });
    return showCheckpoint(viewer, id);
  },
);
