import { endpoint } from "@/app/api/v1/endpoint";
import { checkConnection } from "@/lib/views/connections";

export const POST = endpoint({}, ({ viewer, id }) => checkConnection(viewer, id));
