import { endpoint } from "@/app/api/v1/endpoint";
import { callsQuery, listCalls } from "@/lib/views/calls";

export const GET = endpoint({ query: callsQuery }, ({ viewer, query }) => listCalls(viewer, query));
