import { endpoint } from "@/app/api/v1/endpoint";
import { listChats } from "@/lib/views/chats";
import { pageQuery } from "@/lib/views/list";

export const GET = endpoint({ query: pageQuery }, ({ viewer, query }) => listChats(viewer, query));
