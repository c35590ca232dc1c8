import type { Stage } from "@/db/schema";
import { LIMITS } from "@/lib/base/limits";
import { compose } from "@/lib/base/text/compose";
import { redactArgs } from "@/lib/base/text/redact";
import { actorIn } from "@/lib/engine/calls/actor";
import type { Picture, Tool } from "@/lib/engine/calls/tool";
import { fenced, pauseIfDue, type RunContext } from "@/lib/engine/runs/context";
import { directionsAfter } from "@/lib/engine/runs/directions";
import { emit } from "@/lib/engine/runs/events";
import { nameOf } from "@/lib/engine/runs/principal";
import { StageFailure, updateStage } from "@/lib/engine/runs/stages";
import { type CallResult, checkForLoop, interrupted, runCall, toResultMessage } from "./calls";
import { compact, roomFor } from "./compaction";
import type { Model } from "./models";
import { type Telling, toMessage } from "./pictures";
import { isPaused } from "./reasoning";
import { privateNames } from "./tool";
import { callsIn, Transcript, textOf } from "./transcript";
import { PromptTooLong, StaleThinking, type Turn, takeTurn } from "./turn";
import { orWithoutPictures } from "./unseen";
import { hasTurnsToWrapUp, warningFor } from "./wrap-up";

export interface Agent {
  model: Model;
  instructions: string;
  tools: Tool[];
  webSearch?: boolean;
  ignoresDirections?: boolean;
  /** Set to go on with a conversation that earlier stages began. */
  conversation?: { id: string; hasNewSpeaker: boolean };
  /** The stage's first message. It is asked for once, and stored. */
  brief(): Promise<string | Telling>;
  beforeCall?(toolName: string): Promise<void>;
  /** Runs after each turn's calls. What it returns is stored with their results, and an `output` ends the loop. */
  settle?(results: CallResult[]): Promise<Partial<Pick<Stage, "state" | "output">>>;
  /** What to tell the model after a turn's results, if anything. `wasTold` looks in what it can still see. */
  remark?(results: CallResult[], wasTold: (text: string) => boolean): Promise<string>;
  /** Said to a model that stops without a call. With no reminder, such a reply ends the loop. */
  reminder?: string;
}

const SILENT_TURNS = 3;
const SHRINKS = 3;

/**
 * The one tool loop. Each turn is stored before its calls run, and their results are stored together with the
 * state that they left, so it can be entered again at any point. Returns the text of the last turn.
 */
export async function runAgent(context: RunContext, stage: Stage, agent: Agent): Promise<string> {
  const transcript = await Transcript.of(stage, agent.conversation?.id);
  if (!transcript.isBriefed) await brief(context, agent, transcript);

  // After a crash a turn's calls are made again. A command that a person stopped is not: it may be why they did.
  const wasStopped = !context.handedOver && (context.run.resumedAt ?? 0) > stage.startedAt;
  const cutShort = wasStopped ? transcript.unansweredCalls() : [];
  if (cutShort.some(({ toolName }) => toolName === "bash")) {
    await storeResults(context, stage, transcript, cutShort.map(interrupted));
  }

  let idleTurns = 0;
  while (stage.output === null) {
    pauseIfDue(context);
    if (transcript.unansweredCalls().length > 0) {
      idleTurns = 0;
      await answerCalls(context, stage, agent, transcript);
      continue;
    }
    if (!agent.ignoresDirections && !isPaused(transcript.messages)) await hearDirections(context, stage, transcript);
    const last = transcript.messages.at(-1);
    if (last?.role === "assistant" && !isPaused(transcript.messages)) {
      const { reminder } = agent;
      if (!reminder) return textOf(last);
      await fenced(context, () => transcript.say(reminder));
    }
    // In a conversation, a model that has used its tools may have nothing to add.
    if (agent.conversation && idleTurns > 0 && transcript.turns > 0) return "";
    if (idleTurns++ >= SILENT_TURNS) throw new StageFailure(`It gave no usable reply in ${SILENT_TURNS} turns.`);
    if (transcript.turns >= LIMITS.stationTurns)
      throw new StageFailure(`It did not finish in ${LIMITS.stationTurns} turns.`);
    if (stage.activeMs >= LIMITS.stationMs && !(agent.reminder && hasTurnsToWrapUp(transcript.messages)))
      throw new StageFailure(`It did not finish in ${LIMITS.stationMs / 60_000} minutes.`);
    const { turns } = transcript;
    await speak(context, stage, agent, transcript);
    if (transcript.turns > turns && isPaused(transcript.messages)) idleTurns = 0;
  }
  return "";
}

async function brief(context: RunContext, agent: Agent, transcript: Transcript): Promise<void> {
  const given = await agent.brief();
  const abandoned = transcript.unansweredCalls().map(interrupted);
  const privateTools = privateNames(agent.tools);
  const holdsPrivate = transcript.messages.flatMap(callsIn).some(({ toolName }) => privateTools.includes(toolName));
  await fenced(context, async () => {
    if (abandoned.length > 0) await transcript.append({ kind: "message", message: toResultMessage(abandoned) });
    if (holdsPrivate && agent.conversation?.hasNewSpeaker)
      await transcript.append({ kind: "forget", tools: privateTools });
    await transcript.append({
      kind: "message",
      message: toMessage(typeof given === "string" ? { text: given } : given),
    });
  });
}

async function speak(context: RunContext, stage: Stage, agent: Agent, transcript: Transcript): Promise<void> {
  const startedAt = Date.now();
  const { message, isCutShort, costUsd, tokens } = await turnThatFits(context, stage, agent, transcript);
  // A station is reminded and goes on. Anyone else's words are the result, and half of them must not pass for that.
  if (isCutShort && !agent.reminder && (!message || callsIn(message).length === 0))
    throw new Error(`${agent.model.id} stopped before it had answered: it ran out of room.`);
  if (!message) return;
  const calls = callsIn(message).map(({ toolCallId: id, toolName: name, input }) => ({
    id,
    name,
    input: agent.tools.find((tool) => tool.name === name)?.isPrivate ? {} : redactArgs(input),
  }));
  await fenced(context, async () => {
    await transcript.append({ kind: "message", message });
    await updateStage(stage, { draft: null, activeMs: stage.activeMs + Date.now() - startedAt });
    await emit(context.run, { type: "turn", stageId: stage.id, text: textOf(message), calls, costUsd, tokens });
  });
}

async function turnThatFits(context: RunContext, stage: Stage, agent: Agent, transcript: Transcript): Promise<Turn> {
  const { model, instructions, tools, webSearch } = agent;
  if (transcript.tokens > roomFor(model)) await compact(context, stage, agent, transcript, roomFor(model));
  for (let shrinks = 0; ; shrinks++) {
    try {
      return await orWithoutPictures(context, transcript, model, (messages) =>
        takeTurn(context, stage, { model, instructions, tools, webSearch, messages }),
      );
    } catch (error) {
      if (error instanceof StaleThinking && shrinks === 0) {
        await fenced(context, () => transcript.append({ kind: "forget", tools: [] }));
        continue;
      }
      // The window is smaller than we thought, and all that we know of it is that this prompt does not fit.
      const canShrink = error instanceof PromptTooLong && shrinks < SHRINKS;
      if (!canShrink || !(await compact(context, stage, agent, transcript, transcript.tokens))) throw error;
    }
  }
}

async function answerCalls(context: RunContext, stage: Stage, agent: Agent, transcript: Transcript): Promise<void> {
  const startedAt = Date.now();
  const warning = checkForLoop(transcript.messages);
  const results: CallResult[] = [];
  const pictures: Picture[] = [];
  const show = (picture: Picture) => void pictures.push(picture);
  for (const call of transcript.unansweredCalls()) {
    context.signal.throwIfAborted();
    const id = `${stage.id}:${transcript.turns}:${results.length}`;
    await agent.beforeCall?.(call.toolName);
    const result = await runCall(agent.tools, call, { ...actorIn(context), id, show });
    results.push(warning ? { ...result, output: `${result.output}\n\n${warning}` } : result);
  }
  const settled = await agent.settle?.(results);
  const activeMs = stage.activeMs + Date.now() - startedAt;
  const wasTold = (text: string) =>
    transcript.messages.some((said) => said.role === "user" && textOf(said).includes(text));
  const text = compose(
    await agent.remark?.(results, wasTold),
    agent.reminder && warningFor(transcript.messages, transcript.turns, activeMs),
    pictures.length > 0 && "Your calls gave these pictures.",
  );
  await storeResults(
    context,
    stage,
    transcript,
    results,
    { ...settled, activeMs },
    { after: { text, pictures }, ignoresDirections: agent.ignoresDirections },
  );
}

const OVERTAKEN = "A direction came as you submitted, so your work is not over. Act on it, then call `submit` again.";

function storeResults(
  context: RunContext,
  stage: Stage,
  transcript: Transcript,
  results: CallResult[],
  changes: Partial<Stage> = {},
  { after, ignoresDirections }: { after?: Telling; ignoresDirections?: boolean } = {},
) {
  return fenced(context, async () => {
    await transcript.append({ kind: "message", message: toResultMessage(results) });
    if (after?.text) await transcript.append({ kind: "message", message: toMessage(after) });
    // Directions are stored under the lock that is held here, so none can slip in before the output is.
    const isOvertaken =
      changes.output && !ignoresDirections && (await directionsAfter(stage.runId, stage.heardThrough)).length > 0;
    if (isOvertaken) await transcript.say(OVERTAKEN);
    await updateStage(stage, { draft: null, notes: null, ...changes, ...(isOvertaken ? { output: undefined } : {}) });
    const events = results.map(({ call, isPrivate, ...result }) => ({
      type: "result" as const,
      stageId: stage.id,
      callId: call.toolCallId,
      name: call.toolName,
      ...result,
      ...(isPrivate && { output: "(private)" }),
    }));
    await emit(context.run, ...events);
  });
}

/** A station hears every direction, those given before it began included. */
async function hearDirections(context: RunContext, stage: Stage, transcript: Transcript): Promise<void> {
  const unheard = await directionsAfter(stage.runId, stage.heardThrough);
  if (unheard.length === 0) return;
  await fenced(context, async () => {
    for (const { principal, text } of unheard)
      await transcript.say(`A direction for this run from ${nameOf(principal)}:\n\n${text}`);
    await updateStage(stage, { heardThrough: unheard.at(-1)?.position });
  });
}
