import { z } from "zod";
import { list, type Station, text } from "../station";

const output = z.object({
  change_summary: text,
  deviations: list,
  known_limitations: list,
  brain_notes: list,
  replies: z
    .array(z.object({ comment_id: z.number().int(), reply: text }))
    .default([])
    .describe("Only when your brief lists review comments: one for each."),
});

export type Change = z.infer<typeof output>;

export const implementer: Station<Change> = {
  name: "implementer",
  model: "implementer",
  tools: [
    "bash",
    "read_file",
    "grep",
    "glob",
    "write_file",
    "edit_file",
    "todo",
    "web_fetch",
    "read_artifact",
    "checkout_branch",
    "push_branch",
  ],
  skills: ["writing-quality"],
  output,
};
