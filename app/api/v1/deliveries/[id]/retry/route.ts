import { endpoint } from "@/app/api/v1/endpoint";
import { requireWrite } from "@/lib/auth/access";
import { retryDelivery } from "@/lib/intake/deliveries";
import { visibleDelivery } from "@/lib/views/deliveries";

export const POST = endpoint({}, async ({ viewer, id }) => {
  requireWrite(viewer, (await visibleDelivery(viewer, id)).repo, "Retrying a delivery");
  await retryDelivery(id);
  const { payload, ...delivery } = await visibleDelivery(viewer, id);
  return delivery;
});
