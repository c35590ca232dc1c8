import { endpoint } from "@/app/api/v1/endpoint";
import { replayCall } from "@/lib/catalog/manual";
import { showCall, visibleCall } from "@/lib/views/calls";
import { askerIn } from "@/lib/views/catalog";

export const POST = endpoint({ status: 201 }, async ({ viewer, id }) => {
  const call = await visibleCall(viewer, id);
  return showCall(viewer, (await replayCall(askerIn(viewer, call.repo), call)).id);
});
