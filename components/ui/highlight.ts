import { common, createLowlight } from "lowlight";

const lowlight = createLowlight(common);
const HIGHLIGHTED_CHARS = 100_000;

export type Token = { text: string; className?: string };
type Node = ReturnType<typeof lowlight.highlight>["children"][number];

function tokensOf(node: Node, className?: string): Token[] {
  if (node.type === "text") return [{ text: node.value, className }];
  if (node.type !== "element") return [];
  return node.children.flatMap((child) => tokensOf(child, [node.properties.className].flat().join(" ")));
}

/** Tokens for each line. The lines are read together, so that a comment or a string can span them. */
export function highlight(lines: string[], path: string): Token[][] {
  const language = path.split(/[./]/).at(-1) ?? "";
  const code = lines.join("\n");
  if (!lowlight.registered(language) || code.length > HIGHLIGHTED_CHARS) return lines.map((text) => [{ text }]);
  const highlighted: Token[][] = [[]];
  for (const { text, className } of lowlight.highlight(language, code).children.flatMap((node) => tokensOf(node))) {
    text.split("\n").forEach((part, index) => {
      if (index > 0) highlighted.push([]);
      highlighted.at(-1)?.push({ text: part, className });
    });
  }
  return highlighted;
}
