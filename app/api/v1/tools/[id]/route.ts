import { endpoint } from "@/app/api/v1/endpoint";
import { inRepo } from "@/lib/views/catalog";
import { showTool } from "@/lib/views/tools";

export const GET = endpoint({ query: inRepo }, ({ viewer, id, query }) => showTool(viewer, id, query.repo));
