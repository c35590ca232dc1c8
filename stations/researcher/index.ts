import { z } from "zod";
import { list, optionalText, type Station, text } from "../station";

const output = z.object({
  summary: text,
  findings: z
    .array(
      z.object({
        claim: text,
        sources: z.array(text).min(1).describe("URLs that you read with web_fetch."),
        confidence: z
          .string()
          .trim()
          .toLowerCase()
          .pipe(z.enum(["high", "medium", "low"]))
          .describe("high, medium or low"),
      }),
    )
    .max(20)
    .default([]),
  gaps: list,
  artifact_id: optionalText,
});

export type Research = z.infer<typeof output>;

export const researcher: Station<Research> = {
  name: "researcher",
  model: "researcher",
  tools: ["web_fetch", "web_search", "save_artifact"],
  skills: [],
  output,
};
