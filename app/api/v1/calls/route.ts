import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { queueCall } from "@/lib/catalog/manual";
import { callsQuery, listCalls, showCall } from "@/lib/views/calls";
import { askerIn, inRepo } from "@/lib/views/catalog";

export const GET = endpoint({ query: callsQuery }, ({ viewer, query }) => listCalls(viewer, query));

const body = inRepo.extend({ tool: z.string("is required"), args: z.record(z.string(), z.unknown()).default({}) });

export const POST = endpoint({ body, status: 201 }, async ({ viewer, body: { repo, tool, args } }) =>
  showCall(viewer, (await queueCall(askerIn(viewer, repo), tool, args)).id),
);
