import { createPatch } from "diff";
import { Diff } from "@/components/ui/diff";

const withEnd = (text: string) => text.replace(/(?<=[^\n])$/, "\n");

export function TextDiff({ name, from, to }: { name: string; from: string; to: string }) {
  return <Diff patch={createPatch(name, withEnd(from), withEnd(to))} />;
}
