import { endpoint } from "@/app/api/v1/endpoint";
import { visibleRun } from "@/lib/auth/access";
import { pullOfRun } from "@/lib/views/pull";

export const GET = endpoint({}, async ({ viewer, id }) => pullOfRun(await visibleRun(viewer, id)));
