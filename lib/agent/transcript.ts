import { type ModelMessage, mapToolResults, pruneMessages, type ToolCallPart } from "ai";
import { asc, eq } from "drizzle-orm";
import { db } from "@/db";
import { type Stage, transcriptEntries } from "@/db/schema";

/** Compaction is recorded as further entries, so nothing stored is ever rewritten. `keep` counts from the end. */
export type Entry =
  | { kind: "message"; message: ModelMessage }
  | { kind: "prune"; keep: number }
  | { kind: "summary"; keep: number; text: string };

const PRUNED_CHARS = 400;

export class Transcript {
  /** What the model is sent: the messages with each compaction applied. */
  messages: ModelMessage[] = [];
  /** Every model turn, those that were compacted away included. */
  turns = 0;
  private length = 0;

  private constructor(private readonly stage: Stage) {}

  static async of(stage: Stage): Promise<Transcript> {
    const transcript = new Transcript(stage);
    const rows = await db()
      .select({ entry: transcriptEntries.entry })
      .from(transcriptEntries)
      .where(eq(transcriptEntries.stageId, stage.id))
      .orderBy(asc(transcriptEntries.seq));
    for (const { entry } of rows) transcript.apply(entry as Entry);
    return transcript;
  }

  /** Call it inside `fenced`. */
  async append(entry: Entry): Promise<void> {
    const { id: stageId, runId, repo } = this.stage;
    await db().insert(transcriptEntries).values({ runId, repo, stageId, seq: this.length, entry });
    this.apply(entry);
  }

  say(content: string): Promise<void> {
    return this.append({ kind: "message", message: { role: "user", content } });
  }

  /** The calls of the last turn, if their results are not stored yet. */
  unansweredCalls(): ToolCallPart[] {
    const last = this.messages.at(-1);
    return last ? callsIn(last) : [];
  }

  private apply(entry: Entry): void {
    this.length++;
    if (entry.kind !== "message") {
      this.messages = compacted(this.messages, entry);
      return;
    }
    this.messages.push(entry.message);
    if (entry.message.role === "assistant") this.turns++;
  }
}

export function compacted(messages: ModelMessage[], entry: Exclude<Entry, { kind: "message" }>): ModelMessage[] {
  const older = messages.slice(1, messages.length - entry.keep);
  const shortened: ModelMessage[] =
    entry.kind === "summary"
      ? [{ role: "user", content: `Earlier turns were replaced by your own summary of them:\n\n${entry.text}` }]
      : mapToolResults(older, ({ output }) =>
          "value" in output && typeof output.value === "string" && output.value.length > PRUNED_CHARS
            ? {
                type: "text",
                value: `${output.value.slice(0, PRUNED_CHARS).toWellFormed()}\n[The rest was removed to save room. Call the tool again if you need it.]`,
              }
            : undefined,
        );
  // Reasoning is signed over the turns before it, so it cannot outlive a change to them.
  return pruneMessages({
    messages: [...messages.slice(0, 1), ...shortened, ...messages.slice(messages.length - entry.keep)],
    reasoning: "all",
  });
}

/** The calls that are ours to answer. A provider answers its own, such as a web search. */
export function callsIn(message: ModelMessage): ToolCallPart[] {
  if (message.role !== "assistant" || typeof message.content === "string") return [];
  return message.content.filter((part): part is ToolCallPart => part.type === "tool-call" && !part.providerExecuted);
}

export function textOf({ content }: ModelMessage): string {
  return typeof content === "string"
    ? content
    : content.map((part) => (part.type === "text" ? part.text : "")).join("");
}
