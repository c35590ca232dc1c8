import { toast } from "sonner";
import { api } from "@/components/api";

/** An edit passes the gate like any other write, so it may have to wait. */
export async function saveText(path: string, body: object): Promise<void> {
  const { pending } = await api<{ pending: unknown }>(path, "PUT", body);
  toast(pending ? "Your change is in the inbox, waiting for approval." : "Saved.");
}
