import { z } from "zod";
import { type Station, text } from "../station";

const output = z.object({ summary: text });

export const docsWriter: Station<z.infer<typeof output>> = {
  name: "docs-writer",
  model: "implementer",
  tools: ["bash", "read_file", "grep", "glob", "write_file", "edit_file", "push_branch"],
  skills: ["writing-quality"],
  output,
};
