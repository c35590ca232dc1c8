const LINE = ["classifier", "analyst", "implementer", "proof", "reviewer", "delivery"];
const FOLLOW_UP = LINE.slice(LINE.indexOf("implementer"));

/** Bookkeeping stages, and the station that each comes just before. */
const LEADS_TO: Record<string, string> = { intake: "classifier", checkout: "analyst" };

export const isBookkeeping = (stage: string) => stage in LEADS_TO;
export const stationOf = (stage: string) => LEADS_TO[stage] ?? stage;

/** The stations that a kind of run passes. Research appears only on a run that needed it. */
export function stationsFor(kind: string, reached: string[]): string[] {
  if (kind === "line") return reached.includes("researcher") ? LINE.toSpliced(1, 0, "researcher") : LINE;
  if (["ci_fix", "revision", "conflict"].includes(kind)) return FOLLOW_UP;
  return [...new Set(reached.filter((stage) => !isBookkeeping(stage)))];
}
