import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { showCheckpoint, visibleCheckpoint } from "@/lib/views/catalog";
import { answerCard } from "@/lib/views/inbox";

export const POST = endpoint(
  { body: z.object({ choice: z.string().max(20_000).optional() }) },
  async ({ viewer, id, body }) => {
    await answerCard(viewer, (await visibleCheckpoint(viewer, id)).id, "approve", { text: body.choice });
    return showCheckpoint(viewer, id);
  },
);
