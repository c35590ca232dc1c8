import { readFile } from "node:fs/promises";
import path from "node:path";
import type { ToolCallPart } from "ai";
import type { Stage } from "@/db/schema";
import { type Agent, runAgent } from "@/lib/agent/loop";
import { modelFor } from "@/lib/agent/models";
import type { Telling } from "@/lib/agent/pictures";
import { slot } from "@/lib/base/slot";
import { compose, section } from "@/lib/base/text/compose";
import { defineTool, type Tool } from "@/lib/engine/calls/tool";
import type { RunContext } from "@/lib/engine/runs/context";
import type { Sandbox } from "@/lib/sandbox/types";
import type { Station } from "@/stations/station";
import { startsApp } from "./browser/visit";
import { briefingOn, type Subject } from "./context/briefing";
import { tellLeftOut } from "./context/left-out";
import { type Equipment, stationTools } from "./station-tools";
import { recipeFor } from "./workspace/recipe";

interface Extras {
  tools: Tool[];
  skills: { name: string; guidance: string }[];
}

/** What a station gets from the layers above the line: lent tools, the team's scripts, and skills. */
export const stationExtras =
  slot<(context: RunContext, station: Station<unknown>, sandbox: Equipment["sandbox"]) => Promise<Extras>>(
    "the stations' extras",
  );

export interface Shift<Output> extends Equipment {
  /** For a station on a work item. Its brief then opens with all that the requester saw, and the guides. */
  subject?: Subject;
  brief(): Promise<string | Telling>;
  /** Files that it has changed by other means than the file tools. */
  changedFiles?(): string[];
  /** Keeps from it what people say to the run. */
  ignoresDirections?: boolean;
  /** Says what is wrong with a submission that fits the schema, so that the model can correct it. */
  objection?(output: Output): string | null | Promise<string | null>;
  /** Hears of each call just before it is made. */
  beforeCall?(toolName: string): Promise<void>;
  /** What to store in the stage's state after each turn's calls. */
  keep?(): Promise<Stage["state"]>;
}

const ABOUT_BROWSER =
  "This repository has an app. If the work is about what a page shows or does, see it with `browser`, and do not judge it from the source alone.";

/** Runs a station's agent in a stage until it submits an output that is accepted. */
export async function runStation<Output>(
  context: RunContext,
  stage: Stage,
  station: Station<Output>,
  shift: Shift<Output>,
) {
  let submitted: Output | undefined;
  const submit = defineTool({
    name: "submit",
    description: "Hand in your result. This ends your work.",
    input: station.output,
    async perform(output) {
      const objection = await shift.objection?.(output);
      if (objection) throw new Error(`Not accepted. ${objection}`);
      submitted = output;
      return "Accepted.";
    },
  });

  const extras = await stationExtras.get()(context, station, shift.sandbox);
  const { subject, sandbox } = shift;
  const briefing = subject && briefingOn(context, subject, sandbox);
  const recipe = subject && sandbox && (await recipeFor(context, subject.base));
  const app = recipe && startsApp(recipe) ? recipe : undefined;
  await briefing?.placeFiles();
  const agent: Agent = {
    model: modelFor(station.model, context.settings),
    instructions: await instructionsOf(station, extras),
    tools: [...stationTools(context, station.tools, { ...shift, app }), ...extras.tools, submit],
    webSearch: station.tools.includes("web_search"),
    reminder: "Nobody reads a plain reply. Go on with your tools, and finish by calling `submit`.",
    async brief() {
      const [opening, own] = await Promise.all([briefing?.opening(), shift.brief()]);
      const { text, pictures = [] } = typeof own === "string" ? { text: own } : own;
      return {
        text: compose(opening?.text, text, app && station.tools.includes("browser") && ABOUT_BROWSER),
        pictures: [...(opening?.pictures ?? []), ...pictures],
      };
    },
    async remark(results, wasTold) {
      const touched = results.flatMap(({ call }) => pathIn(call, sandbox));
      return (await briefing?.later([...touched, ...(shift.changedFiles?.() ?? [])], wasTold)) ?? "";
    },
    ignoresDirections: shift.ignoresDirections,
    beforeCall: shift.beforeCall,
    async settle() {
      // A direction can overtake a submission, and then it must be made again.
      const output = submitted;
      submitted = undefined;
      return { state: await shift.keep?.(), output };
    },
  };
  await runAgent(context, stage, agent);
  // Nothing may be posted until triage has said that it is safe to, and only later stations have a sandbox.
  if (briefing && sandbox) await tellLeftOut(context);
  return stage.output as Output;
}

function pathIn({ toolName, input }: ToolCallPart, sandbox?: Sandbox): string[] {
  const { path: given } = (input ?? {}) as { path?: unknown };
  if (!sandbox || !toolName.endsWith("_file") || typeof given !== "string") return [];
  return [path.posix.relative(sandbox.cwd, path.posix.resolve(sandbox.cwd, given.trim()))];
}

async function instructionsOf({ name }: Station<unknown>, { skills }: Extras): Promise<string> {
  const own = await readFile(path.join(process.cwd(), "stations", name, "instructions.md"), "utf8");
  return compose(own.trim(), ...skills.map((skill) => section(skill.name, skill.guidance)));
}
