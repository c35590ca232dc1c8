import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { afterEach, expect, test } from "vitest";
import { z } from "zod";
import { startScriptedModel } from ".";

let model;
afterEach(() => model.close());

const language = () =>
  createOpenAICompatible({ name: "compatible", baseURL: model.baseUrl, includeUsage: true })("scripted");
const post = (body) =>
  fetch(`${model.baseUrl}/chat/completions`, { method: "POST", body: JSON.stringify({ model: "scripted", ...body }) });

const user = { role: "user", content: "Go." };
const calling = (...ids) => ({
  role: "assistant",
  tool_calls: ids.map((id) => ({ id, function: { name: "bash", arguments: "{}" } })),
});
const result = (id) => ({ role: "tool", tool_call_id: id, content: "Done." });
const offering = (name, parameters) => ({
  messages: [user],
  tools: [{ type: "function", function: { name, parameters } }],
});

test("streams text, calls and usage to a real client, and tells the script where it is", async () => {
  const seen = [];
  model = await startScriptedModel({
    script(request) {
      seen.push(request);
      if (request.turn > 0) return { text: `It is ${request.results[0]}.`, usage: { input: 70, output: 7 } };
      return {
        text: "Let me\n\nadd  them.",
        calls: [{ name: "add", input: { to: 2 } }],
        usage: { input: 30, output: 3 },
      };
    },
  });
  const reply = streamText({
    model: language(),
    instructions: "You are the analyst at Foreman.",
    prompt: "Add one.",
    tools: { add: tool({ inputSchema: z.object({ to: z.number() }), execute: ({ to }) => String(to + 1) }) },
    stopWhen: stepCountIs(3),
  });
  expect((await reply.steps).map(({ text }) => text)).toEqual(["Let me\n\nadd  them.", "It is 3."]);
  expect(await reply.totalUsage).toMatchObject({ inputTokens: 100, outputTokens: 10 });
  expect(seen).toMatchObject([
    { model: "scripted", agent: "analyst", turn: 0, brief: "Add one.", tools: ["add"], results: [] },
    { turn: 1, results: ["3"] },
  ]);
  expect(model.requests.map(({ messages }) => messages.length)).toEqual([2, 4]);
});

test("answers without streaming too, and can keep no record", async () => {
  model = await startScriptedModel({ script: ({ agent }) => ({ text: agent }), record: false });
  expect((await generateText({ model: language(), prompt: "You are the reviewer." })).text).toBe("other");
  expect(model.requests).toEqual([]);
});

test.each([
  ["a call with no result", { messages: [user, calling("a")] }, "a have no result"],
  ["one result of two", { messages: [user, calling("a", "b"), result("a"), user] }, "b have no result"],
  ["a result that comes late", { messages: [user, calling("a"), user, result("a")] }, "a have no result"],
  ["a result with no call", { messages: [user, result("a")] }, "answers no tool call"],
  ["two results for one call", { messages: [user, calling("a"), result("a"), result("a")] }, "answers no tool call"],
  ["a repeated id", { messages: [user, calling("a"), result("a"), calling("a"), result("a")] }, "used twice"],
  ["an empty message", { messages: [user, { role: "assistant", content: " " }, user] }, "is empty"],
  ["no messages", { messages: [] }, "messages"],
  ["a tool name with a dot", offering("github.getIssue", { type: "object" }), "function.name"],
  ["a schema that is not an object's", offering("bash", { type: "string" }), 'must be "object"'],
  ["a union at the top", offering("bash", { type: "object", anyOf: [{}] }), "union"],
  ["an unknown type", offering("bash", { type: "object", properties: { n: { type: "int" } } }), "properties.n"],
  [
    "an array with no items",
    offering("bash", { type: "object", properties: { n: { type: "array" } } }),
    "properties.n",
  ],
])("refuses %s", async (_, body, reason) => {
  model = await startScriptedModel({ script: () => ({ text: "Accepted." }) });
  const response = await post(body);
  expect(response.status).toBe(400);
  expect(model.refusals).toEqual([(await response.json()).error.message]);
  expect(model.refusals[0]).toContain(reason);
});

test("sends a script's own response as it is", async () => {
  model = await startScriptedModel({
    script: () => new Response("Slow down", { status: 429, headers: { "retry-after": "2" } }),
  });
  const response = await post({ messages: [user] });
  expect([response.status, response.headers.get("retry-after")]).toEqual([429, "2"]);
});

test("closes while a script has not answered", async () => {
  model = await startScriptedModel({ script: () => new Promise(() => {}) });
  const outcome = post({ messages: [user] }).catch(() => "dropped");
  await expect.poll(() => model.requests).toHaveLength(1);
  await model.close();
  expect(await outcome).toBe("dropped");
});
