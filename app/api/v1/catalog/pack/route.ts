import { endpoint } from "@/app/api/v1/endpoint";
import { visibleRepo } from "@/lib/auth/access";
import { packOf } from "@/lib/catalog/team/pack";
import { catalogOf } from "@/lib/catalog/team/stored";
import { inRepo } from "@/lib/views/catalog";

// A pack that holds a secret is refused, and a mask would corrupt one that does not.
export const GET = endpoint({ query: inRepo, unmasked: true }, async ({ viewer, query }) =>
  packOf(await catalogOf(visibleRepo(viewer, query.repo), { fresh: true })),
);
