import { endpoint } from "@/app/api/v1/endpoint";
import { planBody, planCall } from "@/lib/views/tools";

export const POST = endpoint({ body: planBody }, ({ viewer, id, body }) => planCall(viewer, id.trim(), body));
