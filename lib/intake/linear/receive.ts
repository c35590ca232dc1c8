import { fromNow } from "@/db";
import { readLinearWebhook } from "@/lib/linear/webhook";
import { makeDue } from "../deliveries";
import { storeDelivery } from "../store";
import { greet } from ".";

/** If the process dies before it has greeted, the delivery is decided this much later, and greeted then. */
const GREETING_MS = 5000;

/** Verifies and stores a webhook, and returns its delivery's id. `afterReply` runs its work once Linear has been answered. */
export async function receiveLinearWebhook(request: Request, afterReply: (work: () => Promise<void>) => void) {
  const delivery = await readLinearWebhook(request);
  if (await storeDelivery({ ...delivery, dueAt: fromNow(GREETING_MS) })) {
    afterReply(() => greet(delivery).finally(() => makeDue(delivery.id)));
  }
  return delivery.id;
}
