import { endpoint } from "@/app/api/v1/endpoint";
import { CATALOG_EXAMPLE, POLICY_EXAMPLE, RUNTIMES_EXAMPLE, SCRIPT_EXAMPLE } from "@/lib/catalog/examples";

/** What the `init` commands write. */
export const GET = endpoint({}, () => ({
  catalog: CATALOG_EXAMPLE,
  script: SCRIPT_EXAMPLE,
  hostPolicy: POLICY_EXAMPLE,
  runtimes: RUNTIMES_EXAMPLE,
}));
