import { endpoint } from "@/app/api/v1/endpoint";
import { checkpointsQuery, listCheckpoints } from "@/lib/views/catalog";

export const GET = endpoint({ query: checkpointsQuery }, ({ viewer, query }) => listCheckpoints(viewer, query));
