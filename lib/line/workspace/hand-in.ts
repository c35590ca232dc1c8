import { explain } from "@/lib/base/errors";
import { isOutage } from "@/lib/base/outage";
import type { RunContext } from "@/lib/engine/runs/context";
import type { Candidate } from "@/lib/github/courier/candidate";
import { sourceOf } from "@/lib/github/courier/source";
import { submodulesAt } from "@/lib/setup/submodules";

/** Refuses a candidate with a submodule that nobody could check out. */
export async function requireSubmodules({ run, signal }: RunContext, base: string, { commit, files }: Candidate) {
  const source = sourceOf(run, signal);
  for (const submodule of await submodulesAt(source.repository, commit, base)) {
    if (!files.some(({ path }) => path === submodule.path)) continue;
    if (!submodule.url)
      throw new Error(`Refused: ${submodule.path} is a git repository, and only a person may add a submodule.`);
    await source.submodule?.(submodule).catch((error) => {
      if (isOutage(error) || signal.aborted) throw error;
      throw new Error(
        `Refused: the submodule ${submodule.path} is at a commit that cannot be fetched. ${explain(error)}`,
      );
    });
  }
}
