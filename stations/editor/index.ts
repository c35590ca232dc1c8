import { z } from "zod";
import { type Station, text } from "../station";

const output = z.object({
  opening: text.max(1000),
  notable: z
    .array(z.object({ question: text.max(500) }))
    .max(3)
    .default([]),
});

export const editor: Station<z.infer<typeof output>> = {
  name: "editor",
  model: "orchestrator",
  tools: [],
  skills: ["writing-quality"],
  output,
};
