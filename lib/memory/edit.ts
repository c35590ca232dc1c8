import type { Call } from "@/db/schema";
import { isWaiting } from "@/lib/calls/gate";
import type { Actor, CatalogTool } from "@/lib/catalog/tool";
import { actorOf, callTool } from "@/lib/catalog/use";
import { Refusal } from "@/lib/errors";
import { newId } from "@/lib/ids";

export type Editor = Pick<Actor, "repo" | "runId" | "principal" | "trust">;

/** A person's own edit meets the same gate as a model's. Returns its call, which has succeeded or is waiting. */
export async function editByHand(tool: CatalogTool, input: object, editor: Editor): Promise<Call> {
  const use = await callTool(tool, tool.input.parse(input), actorOf(editor), { key: newId("edit") });
  if (!("call" in use)) throw new Error(`${tool.name} is not a write.`);
  const { call } = use;
  if (call.status === "succeeded" || isWaiting(call)) return call;
  throw new Refusal(call.status === "denied" ? "forbidden" : "conflict", call.reason ?? "It was not saved.");
}
