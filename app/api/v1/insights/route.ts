import { endpoint } from "@/app/api/v1/endpoint";
import { insights, insightsQuery } from "@/lib/views/insights";

export const GET = endpoint({ query: insightsQuery }, ({ viewer, query }) => insights(viewer, query));
