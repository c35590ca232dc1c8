import { endpoint } from "@/app/api/v1/endpoint";
import { showHostPolicy } from "@/lib/views/catalog";

export const GET = endpoint({ operatorsOnly: true }, showHostPolicy);
