import { hasModelSetting } from "@/lib/agent/models";
import { listen } from "@/lib/practice/loopback";

const MODEL_SETTING = /^(?:FACTORY_MODEL|AI_GATEWAY_|ANTHROPIC_|OPENAI_)/;

export const SCRIPTED = "compatible/scripted";

/**
 * The settings that give the app the configured models, or none if there are none. Some evals script a station even
 * so, and the app has one address for compatible models, so a switchboard tells those from the real ones.
 */
export async function configuredModels(scriptedUrl) {
  if (!hasModelSetting(process.env)) return { env: {}, close() {} };
  const own = Object.fromEntries(Object.entries(process.env).filter(([name]) => MODEL_SETTING.test(name)));
  const switchboard = await listen(0, async (request) => {
    const body = await request.text();
    const base = `compatible/${JSON.parse(body).model}` === SCRIPTED ? scriptedUrl : own.FACTORY_MODEL_BASE_URL;
    const headers = { "content-type": "application/json", authorization: request.headers.get("authorization") ?? "" };
    const reply = await fetch(`${base.trim().replace(/\/$/, "")}/chat/completions`, { method: "POST", headers, body });
    return new Response(reply.body, {
      status: reply.status,
      headers: { "content-type": reply.headers.get("content-type") },
    });
  });
  return { env: { FACTORY_MODEL: "", ...own, FACTORY_MODEL_BASE_URL: switchboard.url }, close: switchboard.close };
}
