import { endpoint } from "@/app/api/v1/endpoint";
import { listRuntimes } from "@/lib/views/catalog";

export const GET = endpoint({ operatorsOnly: true }, listRuntimes);
