import { endpoint } from "@/app/api/v1/endpoint";
import { visibleRun } from "@/lib/auth/access";
import { artifactsOf } from "@/lib/views/run";

export const GET = endpoint({}, async ({ viewer, id }) => ({
  items: (await artifactsOf(await visibleRun(viewer, id))).reverse(),
  nextCursor: null,
}));
