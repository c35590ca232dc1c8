import { endpoint } from "@/app/api/v1/endpoint";
import { visibleRepo } from "@/lib/auth/access";
import { inRepo } from "@/lib/views/catalog";
import { listSchedules } from "@/lib/views/schedules";

export const GET = endpoint({ query: inRepo }, ({ viewer, query }) => listSchedules(visibleRepo(viewer, query.repo)));
