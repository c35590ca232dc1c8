import { endpoint } from "@/app/api/v1/endpoint";
import { listTools, toolsQuery } from "@/lib/views/tools";

export const GET = endpoint({ query: toolsQuery }, ({ viewer, query }) => listTools(viewer, query));
