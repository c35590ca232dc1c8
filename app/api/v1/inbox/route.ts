import { endpoint } from "@/app/api/v1/endpoint";
import { inboxQuery, listInbox } from "@/lib/views/inbox";

export const GET = endpoint({ query: inboxQuery }, ({ viewer, query }) => listInbox(viewer, query));
