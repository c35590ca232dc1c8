import { endpoint } from "@/app/api/v1/endpoint";
import { visibleDelivery } from "@/lib/views/deliveries";

export const GET = endpoint({}, ({ viewer, id }) => visibleDelivery(viewer, id));
