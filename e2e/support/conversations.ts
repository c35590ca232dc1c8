import { randomUUID } from "node:crypto";
import { textOf } from "@/lib/practice/model";
import { until } from "./app";
import { call, play, turn } from "./stations";

/**
 * Scripts for the orchestrator, each played when its words are the latest message. Past the end of its turns it
 * repeats what its tools said, and `after` plays when it is told of an approval.
 */
export function scriptedConversations() {
  const scripts = [];
  return {
    words(text, turns = [], after = [{ text: "Noted." }]) {
      const script = { text: `${text} (${randomUUID().slice(0, 6)})`, turns, after, requests: [] };
      scripts.push(script);
      const results = () => script.requests.flatMap((request) => request.results);
      return {
        ...script,
        results,
        sent: () => script.requests.at(-1).messages.map(textOf).join("\n"),
        toString: () => script.text,
      };
    },

    reply(request) {
      const said = request.messages.filter(({ role }) => role === "user").map(textOf);
      const latest = /<message>[\s\S]*/.exec(said.findLast((text) => text.includes("<message>")))[0];
      const decided = /<approval_outcomes>\n(call_\w+)/.exec(said.at(-1))?.[1];
      const script = scripts.findLast(({ text, requests }) =>
        decided ? requests.some(({ results }) => results.join().includes(decided)) : latest.includes(text),
      );
      const since = request.messages.slice(request.messages.findLastIndex(({ role }) => role === "user"));
      const own = { ...request, brief: said.at(-1), turn: since.filter(({ role }) => role === "assistant").length };
      own.results = own.turn > 0 ? request.results : [];
      script?.requests.push(own);
      const turns = (own.brief.includes("<approval_outcomes>") ? script?.after : script?.turns) ?? [];
      return own.turn < turns.length ? play(turns, own) : { text: "Here is my answer." };
    },
  };
}

/** A chat with the orchestrator, through the API. */
export function chatWith(factory, { id = randomUUID(), ...options } = {}) {
  const chat = {
    id,
    /** Returns the reply's chunks and its run's id. */
    async send(words, more = {}) {
      const messages = [{ id: randomUUID(), role: "user", parts: [{ type: "text", text: String(words) }] }];
      const response = await fetch(`${factory.url}/api/v1/chat`, {
        method: "POST",
        headers: { authorization: `Bearer ${factory.variables.FACTORY_API_TOKEN}` },
        body: JSON.stringify({ id, messages, ...options, ...more }),
      });
      const body = await response.text();
      if (!response.ok) throw new Error(`${response.status} ${body}`);
      const chunks = [...body.matchAll(/^data: (\{.*)$/gm)].map(([, json]) => JSON.parse(json));
      return { chunks, runId: response.headers.get("x-run-id"), headers: response.headers };
    },

    /** Has the model make these calls in one turn, and returns what it was told. */
    async use(...calls) {
      const words = factory.words("Use your tools", [turn(...calls)]);
      const { runId } = await chat.send(words);
      const run = await factory.api(`/runs/${runId}`);
      if (run.status === "failed") throw new Error(run.reason);
      return { words, run, results: words.results(), result: words.results()[0], call: run.calls[0] };
    },

    json: async (name, input) => JSON.parse((await chat.use(call(name, input))).result),
  };
  return chat;
}

/** Waits until a call is in `status`. */
export const callReaches = (factory, id, status) =>
  until(async () => {
    const current = await factory.api(`/calls/${id}`);
    return current.status === status && current;
  });
