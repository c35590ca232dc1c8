import type { z } from "zod";

export interface ToolContext {
  /** Aborts when the run is stopped or passes its deadline. */
  signal: AbortSignal;
  /** The same again when a crash makes the loop repeat this call, so it can key an outside effect. */
  callId: string;
}

/** What a model can call. A tool throws to report a failure; the loop turns that into an error result. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  run(input: Input, context: ToolContext): Promise<string>;
}

export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool as Tool;
}
