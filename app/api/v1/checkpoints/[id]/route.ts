import { endpoint } from "@/app/api/v1/endpoint";
import { showCheckpoint } from "@/lib/views/catalog";

export const GET = endpoint({}, ({ viewer, id }) => showCheckpoint(viewer, id));
