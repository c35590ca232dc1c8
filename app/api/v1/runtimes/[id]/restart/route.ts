import { endpoint } from "@/app/api/v1/endpoint";
import { examineRuntime, startRuntime, stopRuntime } from "@/lib/catalog/host/runtimes";

export const POST = endpoint({ operatorsOnly: true }, async ({ viewer, id }) => {
  await stopRuntime(id);
  await startRuntime(id, viewer.principal);
  return examineRuntime(id);
});
