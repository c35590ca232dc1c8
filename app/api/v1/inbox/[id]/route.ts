import { endpoint } from "@/app/api/v1/endpoint";
import { showCard } from "@/lib/views/inbox";

export const GET = endpoint({}, ({ viewer, id }) => showCard(viewer, id));
