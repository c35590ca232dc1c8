import { endpoint } from "@/app/api/v1/endpoint";
import { examineRuntime, startRuntime } from "@/lib/catalog/host/runtimes";

export const POST = endpoint({ operatorsOnly: true }, async ({ viewer, id }) => {
  await startRuntime(id, viewer.principal);
  return examineRuntime(id);
});
