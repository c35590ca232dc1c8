import type { Verb } from "@/lib/approvals/answer";

/** What a person can say that code acts on, with no model between. */
export type Command =
  { verb: Verb; id?: string; reason?: string } | { verb: "stop" | "continue" } | { verb: "link"; code: string };

const ID = /(?<![\w-])`?((?:call|hold)_[\da-f]+)`?(?![\w-])/i;
const POLITENESS = /^(?:please\b[\s,]*)|(?:[\s,]*\b(?:please|thanks|thank you))?[\s.!]*$/gi;

const WORDS: [RegExp, Exclude<Command["verb"], "link" | "reject">][] = [
  [/^approved?(?: (?:it|this|that|(?:the )?plan))?$/i, "approve"],
  [/^hold(?: (?:it|this|that))?$/i, "hold"],
  [/^(?:stop|cancel)(?: (?:it|this|that|now|work|working|the run))?$/i, "stop"],
  [/^(?:continue|resume|go on)(?: (?:it|this|that|the run))?$/i, "continue"],
];

/**
 * A command is the whole of what was said: "approve, but only if the tests pass" is talk, and so is "stop logging
 * the token". Only a rejection has more words, its reason. `source` is the raw text, where an id may be in backticks.
 */
export function readCommand(said: string, source = said): Command | null {
  const id = ID.exec(source)?.[1]?.toLowerCase();
  const whole = said
    .replace(ID, " ")
    .replace(/[^\S\n]+/g, " ")
    .trim();
  const rejection = /^(?:please )?reject(?:ed)?(?:$|[\s:,.!–—-]+)([\s\S]*)/i.exec(whole);
  if (rejection) return { verb: "reject", id, reason: rejection[1]?.trim() || undefined };
  const words = whole.slice(0, 200).replace(POLITENESS, "");
  const code = /^link `?([\da-f]{12})`?$/i.exec(words)?.[1];
  if (code) return { verb: "link", code };
  const verb = WORDS.find(([pattern]) => pattern.test(words))?.[1];
  return verb === "approve" || verb === "hold" ? { verb, id } : verb ? { verb } : null;
}
