import { startAuthorization } from "@vercel/connect";
import type { Connection } from "@/lib/connections/config";
import { Refusal } from "@/lib/errors";
import { personOf } from "@/lib/memory/people";
import { publicUrl } from "@/lib/settings/environment";
import { fromConnect } from "./token";

/** Where a person lets a connection act as them. Whoever opens it is taken for that person, so only they may see it. */
export async function consentUrl({ name, auth, connector }: Connection, principal: string): Promise<string> {
  if (!connector || auth !== "user")
    throw new Refusal("invalid", `${name} does not get each person's token from Vercel Connect.`);
  const subject = { type: "user", id: await personOf(principal) } as const;
  const callbackUrl = `${publicUrl()}/connections`;
  return (await fromConnect(connector, startAuthorization(connector, { subject }, { callbackUrl }))).url;
}
