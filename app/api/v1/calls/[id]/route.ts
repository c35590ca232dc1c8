import { endpoint } from "@/app/api/v1/endpoint";
import { showCall } from "@/lib/views/calls";

export const GET = endpoint({}, ({ viewer, id }) => showCall(viewer, id));
