import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { checkConnection, setToken, showConnection, token } from "@/lib/views/connections";

export const PUT = endpoint({ body: z.object({ token }) }, async ({ viewer, id, body }) => {
  await setToken(viewer, id, body.token);
  return checkConnection(viewer, id);
});

export const DELETE = endpoint({}, async ({ viewer, id }) => {
  await setToken(viewer, id, null);
  return showConnection(viewer, id);
});
