import { endpoint } from "@/app/api/v1/endpoint";
import { examineRuntime, stopRuntime } from "@/lib/catalog/host/runtimes";

export const POST = endpoint({ operatorsOnly: true }, async ({ id }) => {
  await stopRuntime(id);
  return examineRuntime(id);
});
