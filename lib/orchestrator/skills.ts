import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import matter from "gray-matter";

export interface Skill {
  name: string;
  description: string;
  guidance: string;
}

/** Each skill is one Markdown file in the `skills` folder beside this one. */
export async function readSkills(): Promise<Skill[]> {
  const folder = path.join(process.cwd(), "lib", "orchestrator", "skills");
  const files = (await readdir(folder)).filter((file) => file.endsWith(".md")).sort();
  return Promise.all(
    files.map(async (file) => {
      const { data, content } = matter(await readFile(path.join(folder, file), "utf8"));
      return { name: data.name, description: data.description, guidance: content.trim() };
    }),
  );
}
