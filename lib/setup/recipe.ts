import { validRange } from "semver";
import { z } from "zod";
import { variableName } from "@/lib/base/settings/fields";

export const TOOLCHAINS = [
  ...(["node", "pnpm", "yarn", "bun"] as const),
  ...(["python", "uv", "poetry"] as const),
  ...(["go", "rust", "java", "maven", "gradle"] as const),
] as const;

const command = z.string().trim().min(1, "needs a command").max(10_000);
const range = z
  .string()
  .trim()
  .max(200)
  .refine((text) => validRange(text) !== null, "must be a version or a range, such as 20 or >=3.10");

const toolchain = z.strictObject({
  name: z.string().trim().toLowerCase().pipe(z.enum(TOOLCHAINS)),
  version: range.optional().describe("A version or an npm-style range. One that fits is found or fetched."),
  prefer: range.optional().describe("Decides among the versions that fit, such as those that CI tests."),
});

/** How a repository is built and tested. Every command runs in `folder`, with the toolchains on its PATH. */
export const recipeSchema = z.strictObject({
  toolchains: z.array(toolchain).max(TOOLCHAINS.length).default([]),
  folder: z
    .string()
    .trim()
    .max(500)
    .refine((folder) => !/^\/|(?:^|\/)\.\.(?:\/|$)/.test(folder), "must be inside the repository")
    .transform((folder) => folder || ".")
    .default("."),
  install: command.optional().describe("Installs the dependencies. What it downloads is cached."),
  reinstall: z
    .boolean()
    .default(true)
    .describe("Runs `install` again on every commit. Turn it off only if `install` builds none of the repository."),
  build: command.optional().describe("Builds what the tests need. It runs on every commit, and is never cached."),
  services: command.optional().describe("Runs before each check, and leaves what the tests need in the background."),
  checks: z
    .array(z.strictObject({ name: z.string().trim().min(1, "must have a name").max(60), command }))
    .max(20)
    .refine((checks) => new Set(checks.map(({ name }) => name)).size === checks.length, "each needs its own name")
    .default([]),
  env: z.record(variableName.max(100), z.string().max(10_000)).default({}),
  omit: z
    .array(z.string().trim().min(1).max(500))
    .max(100)
    .optional()
    .describe("Globs of the submodules and Git LFS files that the tests can do without."),
  app: z
    .strictObject({ command, port: z.int().min(1).max(65_535) })
    .optional()
    .describe("Serves the app on this port of localhost, until it is stopped."),
});

export type Recipe = z.infer<typeof recipeSchema>;
export type Toolchain = Recipe["toolchains"][number];
export type Check = Recipe["checks"][number];

/** What an operator has set, in the environment or in the repository's settings. */
export interface Overrides {
  setupCommand?: string;
  servicesCommand?: string;
  checks?: Check[];
  testEnv?: Record<string, string>;
}

export const quote = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** A command as it is run from the root of the checkout. */
export const inFolder = ({ folder }: Pick<Recipe, "folder">, command: string) =>
  folder === "." ? command : `cd ${quote(`./${folder}`)} && ${command.includes("\n") ? `{\n${command}\n}` : command}`;

/** The operator's commands come first. They run in the root of the checkout, wherever the project is. */
export function withOverrides(recipe: Recipe, overrides: Overrides): Recipe {
  const { setupCommand, servicesCommand, checks = [], testEnv } = overrides;
  const env = { ...recipe.env, ...testEnv };
  if (!setupCommand && !servicesCommand && checks.length === 0) return { ...recipe, env };
  const fromRoot = (command?: string) => command && inFolder(recipe, command);
  const written = [setupCommand, servicesCommand, ...checks.map(({ command }) => command)].join("\n");
  // These two are Foreman's own choice of installer, which another set-up command may have no use for.
  const isUnused = ({ name }: Toolchain) => setupCommand && ["uv", "poetry"].includes(name) && !written.includes(name);
  return {
    ...recipe,
    toolchains: recipe.toolchains.filter((toolchain) => !isUnused(toolchain)),
    folder: ".",
    install: setupCommand ?? fromRoot(recipe.install),
    reinstall: recipe.reinstall || Boolean(setupCommand),
    // A set-up command has always been the whole of the set-up.
    build: setupCommand ? undefined : fromRoot(recipe.build),
    services: servicesCommand ?? fromRoot(recipe.services),
    checks:
      checks.length > 0 ? checks : recipe.checks.map((each) => ({ ...each, command: inFolder(recipe, each.command) })),
    app: recipe.app && { ...recipe.app, command: inFolder(recipe, recipe.app.command) },
    env,
  };
}
