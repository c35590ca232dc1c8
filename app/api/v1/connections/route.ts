import { endpoint } from "@/app/api/v1/endpoint";
import { listConnections } from "@/lib/views/connections";

export const GET = endpoint({}, ({ viewer }) => listConnections(viewer));
