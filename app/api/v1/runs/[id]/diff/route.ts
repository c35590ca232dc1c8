import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { visibleRun } from "@/lib/auth/access";
import { diffOfRun } from "@/lib/views/run";

export const GET = endpoint(
  { query: z.object({ commit: z.string().toLowerCase().optional() }) },
  async ({ viewer, id, query }) => diffOfRun(await visibleRun(viewer, id), query.commit),
);
