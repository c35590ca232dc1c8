import { endpoint } from "@/app/api/v1/endpoint";
import { deliveriesQuery, listDeliveries } from "@/lib/views/deliveries";

export const GET = endpoint({ query: deliveriesQuery }, ({ viewer, query }) => listDeliveries(viewer, query));
