import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { TRUST_CLASSES } from "@/db/schema";
import { planCall } from "@/lib/views/policy";

const body = z.object({
  args: z.record(z.string(), z.unknown()).default({}),
  trust: z.string().trim().toLowerCase().pipe(z.enum(TRUST_CLASSES)).default("trusted"),
  ownThread: z.int().optional(),
});

export const POST = endpoint({ body }, ({ id, body }) => planCall(id, body.args, body.trust, body.ownThread));
