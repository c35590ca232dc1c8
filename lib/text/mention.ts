import { fromMarkdown } from "mdast-util-from-markdown";
import { SKIP, visit } from "unist-util-visit";
import { stripHidden } from "./hidden";

/** The words that a comment's author says themselves: not those in quotes, code, links or hidden markup. */
function ownWords(markdown: string): string {
  let words = "";
  visit(fromMarkdown(stripHidden(markdown).replace(/<(code|pre|blockquote)\b[\s\S]*?(?:<\/\1>|$)/gi, " ")), (node) => {
    if (node.type === "text") words += node.value;
    else if (!["emphasis", "strong"].includes(node.type)) words += node.type === "paragraph" ? "\n" : " ";
    return node.type === "blockquote" || node.type === "link" ? SKIP : undefined;
  });
  return words.replace(/\b(?:https?:\/\/|www\.)\S+/gi, " ");
}

/** What follows the first mention of `name`, or null if the text has none. */
export function afterMention(markdown: string, name: string): string | null {
  if (!markdown.toLowerCase().includes(`@${name.toLowerCase()}`)) return null;
  // Not part of an address, a longer login, a team or a package's scope.
  const mention = new RegExp(`(?<![\\p{Script=Latin}\\d_/@+-])@${name}(?:\\[bot\\])?(?![\\w-]|[./@]\\w)`, "iu");
  const words = ownWords(markdown);
  const found = mention.exec(words);
  return found
    ? words
        .slice(found.index + found[0].length)
        .replace(/^[\s,:]+/, "")
        .trim()
    : null;
}
