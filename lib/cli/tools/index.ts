import type { Command } from "commander";
import { calls } from "./calls";
import { catalog } from "./catalog";
import { checkpoints } from "./checkpoints";
import { doctor } from "./doctor";
import { host } from "./host";
import { packs } from "./packs";
import { projections } from "./projections";

export function tools(program: Command): void {
  const parent = program.command("tools").description("see, add, call and audit the factory's tools");
  for (const register of [catalog, calls, checkpoints, host, projections, packs, doctor]) register(parent);
}
