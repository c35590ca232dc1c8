import { endpoint } from "@/app/api/v1/endpoint";
import { listTools } from "@/lib/views/policy";

export const GET = endpoint({}, listTools);
