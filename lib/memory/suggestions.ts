import { and, eq } from "drizzle-orm";
import { db, exclusively, now } from "@/db";
import { type Run, type Suggestion, suggestions } from "@/db/schema";
import { Refusal } from "@/lib/errors";
import { fingerprint } from "@/lib/ids";
import { stripHidden } from "@/lib/text/hidden";
import { mask } from "@/lib/text/mask";
import { brainOf, readDocument, readText } from "./documents";
import { editByHand } from "./edit";
import { updateBrain } from "./tools";

const NOTES_PER_STAGE = 5;

/** Offers a run's notes to the people who keep the brain. A note that was offered before is not offered again. */
export async function suggest({ id: runId, repo, kind }: Run, notes: string[]): Promise<void> {
  if (notes.length === 0) return;
  const brain = await readText(brainOf(repo));
  const source = kind === "revision" ? "review" : "run";
  // What the person is shown must be all that later models will read.
  for (const text of notes.slice(0, NOTES_PER_STAGE).map((note) => mask(stripHidden(note)).trim())) {
    if (brain.includes(text)) continue;
    const id = `suggestion_${fingerprint(repo, text.toLowerCase())}`;
    await db().insert(suggestions).values({ id, repo, runId, source, text }).onConflictDoNothing();
  }
}

async function close({ id }: Suggestion, status: "accepted" | "dismissed", decidedBy: string): Promise<void> {
  const closed = await db()
    .update(suggestions)
    .set({ status, decidedBy, decidedAt: now })
    .where(and(eq(suggestions.id, id), eq(suggestions.status, "open")))
    .returning();
  if (closed.length === 0) throw new Refusal("conflict", "This suggestion has already been answered.");
}

export const dismissSuggestion = (suggestion: Suggestion, by: string) => close(suggestion, "dismissed", by);

/** Adds the note, or the person's rewording of it, to the end of the brain. If that fails, it stays open. */
export function acceptSuggestion(suggestion: Suggestion, by: string, wording = suggestion.text): Promise<void> {
  const { repo, runId } = suggestion;
  return exclusively(`suggestions:${repo}`, async () => {
    await close(suggestion, "accepted", by);
    const { version, value } = await readDocument(brainOf(repo));
    const brain = `${String(value ?? "").trimEnd()}\n- ${wording.replaceAll("\n", "\n  ")}\n`.trimStart();
    await editByHand(updateBrain, { brain, version }, { repo, runId, principal: by, trust: "trusted" });
  });
}
