import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { requireWrite, visibleRepo } from "@/lib/auth/access";
import { proposeProjections } from "@/lib/catalog/projections/pull-request";
import { askerIn, inRepo, showProjections } from "@/lib/views/catalog";

export const GET = endpoint({ query: inRepo }, ({ viewer, query }) => showProjections(visibleRepo(viewer, query.repo)));

export const POST = endpoint(
  { body: inRepo.extend({ force: z.boolean().optional() }), status: 201 },
  ({ viewer, body }) => {
    const asker = askerIn(viewer, body.repo);
    requireWrite(viewer, asker.repo, "Opening a draft");
    return proposeProjections({ ...asker, runId: null }, body);
  },
);
