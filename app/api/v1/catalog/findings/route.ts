import { endpoint } from "@/app/api/v1/endpoint";
import { visibleRepo } from "@/lib/auth/access";
import { examineCatalog } from "@/lib/catalog/doctor";
import { inRepo } from "@/lib/views/catalog";

export const GET = endpoint({ query: inRepo, operatorsOnly: true }, async ({ viewer, query }) => ({
  items: await examineCatalog(visibleRepo(viewer, query.repo)),
  nextCursor: null,
}));
