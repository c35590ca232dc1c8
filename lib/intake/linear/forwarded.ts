import { z } from "zod";
import { linear } from "@/lib/linear/client";
import { type SessionEvent, sessionEvent } from "./event";

/** A body can name any session or prompt there has ever been, and an old one is no request. */
const RECENT_MS = 24 * 60 * 60_000;

const QUERY = `query forwardedSession($sessionId: String!, $activityId: String!, $isPrompt: Boolean!) {
  viewer { id }
  agentSession(id: $sessionId) {
    id createdAt appUser { id } creator { id }
    issue { id identifier title description url team { id key } }
    comment { body parent { body children(last: 30) { nodes { body } } } }
  }
  agentActivity(id: $activityId) @include(if: $isPrompt) {
    id createdAt signal user { id } agentSession { id }
    content { ... on AgentActivityPromptContent { body } }
  }
}`;

const identified = z.object({ id: z.string() });
const said = z.object({ body: z.string() });
const reply = z.object({
  viewer: identified,
  agentSession: z.looseObject({
    id: z.string(),
    createdAt: z.string(),
    appUser: identified,
    comment: said.extend({ parent: said.extend({ children: z.object({ nodes: z.array(said) }) }).nullish() }).nullish(),
  }),
  agentActivity: z.looseObject({ createdAt: z.string(), agentSession: identified }).nullish(),
});

/**
 * Nothing vouches for the body of a webhook that Vercel Connect forwards, so it only says what to read. Who spoke,
 * and what they wrote, come from Linear. Null when Linear does not show that this has just happened.
 */
export async function readAgain({ action, ...named }: SessionEvent, receivedAt: Date): Promise<SessionEvent | null> {
  const isPrompt = action === "prompted";
  const variables = { sessionId: named.agentSession.id, activityId: named.agentActivity?.id ?? "", isPrompt };
  const { data } = await (await linear()).client.rawRequest(QUERY, variables);
  const { viewer, agentSession, agentActivity } = reply.parse(data);
  if (agentSession.appUser.id !== viewer.id) return null;
  if (isPrompt && agentActivity?.agentSession.id !== agentSession.id) return null;
  if (receivedAt.getTime() - Date.parse((agentActivity ?? agentSession).createdAt) > RECENT_MS) return null;
  const thread = agentSession.comment?.parent;
  const previousComments = thread && [thread, ...thread.children.nodes];
  return sessionEvent.parse({ action, agentSession, agentActivity, previousComments });
}
