import { endpoint } from "@/app/api/v1/endpoint";
import { listRuns, runsQuery } from "@/lib/views/runs";

export const GET = endpoint({ query: runsQuery }, ({ viewer, query }) => listRuns(viewer, query));
