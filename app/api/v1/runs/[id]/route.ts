import { endpoint } from "@/app/api/v1/endpoint";
import { visibleRun } from "@/lib/auth/access";
import { describeRun } from "@/lib/views/run";

export const GET = endpoint({}, async ({ viewer, id }) => describeRun(viewer, await visibleRun(viewer, id)));
