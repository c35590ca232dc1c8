import { z } from "zod";
import type { Sandbox } from "@/lib/sandbox/types";

const FILE_BYTES = 20 * 1024 * 1024;

export const filePath = z.string().trim().min(1).max(4096);

export async function readExisting(sandbox: Sandbox, path: string): Promise<Buffer> {
  const content = await sandbox.readFile(path, { maxBytes: FILE_BYTES });
  if (!content)
    throw new Error(`There is no file at ${path}. Paths start at the repository's root; glob finds one by name.`);
  return content;
}
