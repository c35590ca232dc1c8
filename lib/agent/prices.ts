import { calcPrice } from "@pydantic/genai-prices";
import type { LanguageModelUsage, ProviderMetadata } from "ai";
import { vendorOf } from "./models";

const UNKNOWN_WINDOW_TOKENS = 128_000;

function lookUp(id: string, usage: Record<string, number | undefined>) {
  const vendor = vendorOf(id);
  // Whatever a compatible server calls its model, it is not billed at that model's list price.
  return vendor === "compatible" ? null : calcPrice(usage, id.slice(vendor.length + 1), { providerId: vendor });
}

/** What the Gateway says that it charged, else the list price, else null. */
export function costOf(
  id: string,
  usage: Partial<LanguageModelUsage>,
  metadata: ProviderMetadata | undefined,
): number | null {
  const charged = Number.parseFloat(String(metadata?.gateway?.cost));
  if (!Number.isNaN(charged)) return charged;
  const price = lookUp(id, {
    input_tokens: usage.inputTokens ?? 0,
    cache_read_tokens: usage.inputTokenDetails?.cacheReadTokens ?? 0,
    cache_write_tokens: usage.inputTokenDetails?.cacheWriteTokens ?? 0,
    output_tokens: usage.outputTokens ?? 0,
  });
  return price?.total_price ?? null;
}

export function contextWindowOf(id: string): number {
  return lookUp(id, { input_tokens: 1, output_tokens: 1 })?.model.context_window ?? UNKNOWN_WINDOW_TOKENS;
}
