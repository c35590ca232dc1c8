import { z } from "zod";
import { list, optionalText, type Station, text } from "../station";

const output = z
  .object({
    type: z.enum(["bug", "feature", "refactor", "question", "chore", "security"]),
    priority: z.enum(["critical", "high", "medium", "low"]),
    complexity: z.enum(["trivial", "small", "medium", "large"]),
    affected_area: z.string().trim(),
    actionable: z.boolean(),
    needs_clarification: z.boolean(),
    questions: list,
    summary: text,
    labels: list,
    duplicate_of: z.number().int().nullable().default(null),
    research_question: optionalText,
  })
  .refine(({ needs_clarification, questions }) => !needs_clarification || questions.length > 0, {
    path: ["questions"],
    error: "needs_clarification is true, so say what to ask",
  });

export type Triage = z.infer<typeof output>;

export const classifier: Station<Triage> = {
  name: "classifier",
  model: "classifier",
  tools: [],
  skills: ["triaging-issues"],
  output,
};
