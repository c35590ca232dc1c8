import { z } from "zod";

const toolName = z.string().regex(/^[\w-]{1,64}$/, "must match ^[a-zA-Z0-9_-]{1,64}$");
const content = z.union([z.string(), z.array(z.looseObject({ type: z.string(), text: z.string().optional() }))]);

const message = z.looseObject({
  role: z.enum(["system", "developer", "user", "assistant", "tool"]),
  content: content.nullish(),
  tool_calls: z
    .array(z.looseObject({ id: z.string().min(1), function: z.object({ name: toolName, arguments: z.string() }) }))
    .optional(),
  tool_call_id: z.string().optional(),
});

const jsonType = z.enum(["object", "array", "string", "number", "integer", "boolean", "null"]);

/** The keywords of JSON Schema that a provider looks at. */
const jsonSchema: z.ZodType = z.lazy(() => {
  const subschema = z.union([z.boolean(), jsonSchema]);
  const alternatives = z.array(subschema).min(1).optional();
  return z
    .looseObject({
      type: z.union([jsonType, z.array(jsonType)]).optional(),
      properties: z.record(z.string(), subschema).optional(),
      required: z.array(z.string()).optional(),
      items: z.union([subschema, z.array(subschema)]).optional(),
      enum: z.array(z.unknown()).min(1).optional(),
      anyOf: alternatives,
      oneOf: alternatives,
      allOf: alternatives,
    })
    .refine(({ type, items }) => type !== "array" || items !== undefined, "an array schema must have items");
});

const parameters = jsonSchema.pipe(
  z
    .looseObject({ type: z.literal("object", 'must be "object"') })
    .refine((schema) => !schema.anyOf && !schema.oneOf && !schema.allOf, "must not be a union at the top level"),
);

const tool = z.object({
  type: z.literal("function"),
  function: z.object({ name: toolName, description: z.string().optional(), parameters }),
});

export const chatRequest = z.looseObject({
  model: z.string().min(1),
  messages: z.array(message).min(1),
  tools: z.array(tool).max(128).default([]),
  stream: z.boolean().default(false),
  stream_options: z.object({ include_usage: z.boolean().optional() }).nullish(),
});

export type ChatRequest = z.infer<typeof chatRequest>;
export type Message = z.infer<typeof message>;

export const textOf = ({ content }: Message) =>
  typeof content === "string" ? content : (content ?? []).map(({ text }) => text ?? "").join("");

const isEmpty = (message: Message) =>
  !textOf(message).trim() &&
  !message.tool_calls?.length &&
  !(Array.isArray(message.content) && message.content.some(({ type }) => type !== "text"));

/** Why a provider would refuse this well-formed request, or null. */
export function objectionTo({ messages, tools }: ChatRequest): string | null {
  const names = tools.map((offered) => offered.function.name);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated) return `tools: the name ${repeated} is used twice.`;

  const seen = new Set<string>();
  const open = new Set<string>();
  const unanswered = () => `the tool calls ${[...open].join(", ")} have no result directly after them.`;
  for (const [index, message] of messages.entries()) {
    const at = `messages.${index}`;
    if (message.role === "tool") {
      if (!open.delete(message.tool_call_id ?? ""))
        return `${at}: the result ${message.tool_call_id} answers no tool call.`;
    } else if (open.size > 0) return `${at}: ${unanswered()}`;
    else if (isEmpty(message)) return `${at}: the message is empty.`;
    for (const { id } of message.tool_calls ?? []) {
      if (seen.has(id)) return `${at}: the tool call id ${id} is used twice.`;
      seen.add(id);
      open.add(id);
    }
  }
  return open.size > 0 ? `messages: ${unanswered()}` : null;
}
