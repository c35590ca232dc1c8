import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { dismissFinding } from "@/lib/catalog/doctor";
import { askerIn, inRepo } from "@/lib/views/catalog";

const body = inRepo.extend({ reason: z.string("is required").trim().min(1).max(2000) });

export const POST = endpoint({ body, operatorsOnly: true }, async ({ viewer, id, body }) => {
  await dismissFinding(askerIn(viewer, body.repo), id, body.reason);
  return { id };
});
