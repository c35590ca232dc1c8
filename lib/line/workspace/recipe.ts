import { type DocumentKey, readDocument } from "@/lib/base/documents";
import { fingerprint } from "@/lib/base/ids";
import { compose, section } from "@/lib/base/text/compose";
import type { RunContext } from "@/lib/engine/runs/context";
import { ensureCommit, mirror } from "@/lib/github/courier/mirror";
import { dependenciesAt } from "@/lib/setup/dependencies";
import { inferRecipe } from "@/lib/setup/infer";
import { inFolder, type Recipe, withOverrides } from "@/lib/setup/recipe";

/** A recipe, run from clean on a base commit. */
export interface Trial {
  isAccepted: boolean;
  summary: string;
  log: string;
}

/** One version of a repository's recipe. The operator's commands in the settings are laid over it when it is used. */
export interface StoredRecipe {
  recipe: Recipe;
  source: "inferred" | "station" | "operator";
  /** Absent until it has been tried. `inputs` changes when the files or the settings behind the recipe do. */
  trial?: Trial & { commit: string; inputs: string };
}

export const recipeOf = (repo: string): DocumentKey => ({ kind: "recipe", scope: repo });

const readings = new WeakMap<
  RunContext["run"],
  { base: string; reading: Promise<{ inferred: Recipe; files: string }> }
>();

/** What is stored, beside what the base commit's files say now. */
export async function recipesAt(context: RunContext, base: string) {
  const { repo } = context.run;
  const read = async () => {
    await ensureCommit(repo, base);
    const [inferred, files] = await Promise.all([inferRecipe(mirror(repo), base), dependenciesAt(mirror(repo), base)]);
    return { inferred, files };
  };
  const known = readings.get(context.run);
  const reading = known?.base === base ? known.reading : read();
  readings.set(context.run, { base, reading });
  const [{ inferred, files }, { version, value }] = await Promise.all([reading, readDocument(recipeOf(repo))]);
  const stored = (value ?? undefined) as StoredRecipe | undefined;
  const inputs = fingerprint(files, withOverrides(inferred, context.settings));
  return { inferred, inputs, stored, version, lastTrial: stored?.trial?.inputs === inputs ? stored.trial : undefined };
}

/** How the run's repository is built and tested at its base commit. The change has no say. */
export async function recipeFor(context: RunContext, base: string): Promise<Recipe> {
  const { inferred, stored, lastTrial } = await recipesAt(context, base);
  const holds = stored && (lastTrial || stored.source !== "inferred");
  return withOverrides(holds ? stored.recipe : inferred, context.settings);
}

/** The recipe's commands, as a station is told them. */
export async function recipeSection(context: RunContext, base: string): Promise<string> {
  const recipe = await recipeFor(context, base);
  const { lastTrial } = await recipesAt(context, base);
  const told = (words: string, command?: string) => command && `${words}: ${inFolder(recipe, command)}`;
  const checks = recipe.checks.map(({ command }) => `- ${inFolder(recipe, command)}`).join("\n");
  return section(
    "checks",
    compose(
      checks || "The repository names no check command.",
      told("Tests that need services must follow this, in the same command", recipe.services),
      told("The tests read what this builds, so run it again after a change", recipe.build),
      told("Dependencies are installed with", recipe.install),
      lastTrial?.isAccepted === false && `Foreman could not run the tests this way. ${lastTrial.summary}`,
    ),
  );
}
