import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { parseEnv } from "node:util";
import { checkModels, hasModelSetting } from "@/lib/agent/models";
import { startPractice } from "@/lib/practice";
import { env, parseEnvironment, tidy } from "@/lib/settings/environment";
import { rememberSecret } from "@/lib/text/mask";
import { claimDataFolder, generatedSecret } from "./data-folder";

export type Practice = Awaited<ReturnType<typeof startPractice>>;

/** Completes `process.env` and checks it. Returns the practice hub, if the settings name no repository on GitHub. */
export async function configure(): Promise<Practice | undefined> {
  const file = process.env.FACTORY_ENV_FILE?.trim() || (existsSync(".env") ? ".env" : null);
  const saved = file ? parseEnv(new TextDecoder().decode(readFileSync(file))) : {};
  for (const [name, value] of Object.entries(saved)) process.env[name] ??= value;
  const given = tidy(process.env);
  const dataDir = path.resolve(expandHome(given.FACTORY_DATA_DIR ?? ".foreman-data"));
  await claimDataFolder(dataDir);
  process.env.FACTORY_DATA_DIR = dataDir;
  process.env.FACTORY_SECRET = given.FACTORY_SECRET ?? (await generatedSecret(dataDir));

  const folder = folderNamedBy(given.FACTORY_REPO);
  const practice = folder || !given.FACTORY_REPO ? await enterPractice(dataDir, folder) : undefined;
  checkModels(env());
  return practice;
}

const expandHome = (written: string) => written.replace(/^~(?=\/|$)/, homedir());

/** `acme/widgets` is a repository on GitHub even where such a folder exists; `./acme/widgets` is the folder. */
function folderNamedBy(written: string | undefined): string | undefined {
  if (!written) return undefined;
  const folder = path.resolve(expandHome(written));
  if (!/^[./~]/.test(written))
    return !written.includes("/") && existsSync(path.join(folder, ".git")) ? folder : undefined;
  if (!existsSync(folder)) throw new Error(`FACTORY_REPO names the folder ${folder}, which does not exist.`);
  return folder;
}

async function enterPractice(dataDir: string, folder: string | undefined): Promise<Practice> {
  // Real credentials have no business with the hub.
  for (const name of ["GITHUB_APP_ID", "GITHUB_APP_PRIVATE_KEY"]) process.env[name] = "";
  const { PORT, FACTORY_HOST } = parseEnvironment({
    ...process.env,
    FACTORY_REPO: "practice/practice",
    GITHUB_TOKEN: "none",
  });
  const host = ["0.0.0.0", "::"].includes(FACTORY_HOST) ? "localhost" : FACTORY_HOST;
  const webhookUrl = `http://${host.includes(":") ? `[${host}]` : host}:${PORT}/api/webhooks/github`;
  const practice = await startPractice({
    dataDir,
    webhookUrl,
    folder,
    needsModel: !hasModelSetting(tidy(process.env)),
  });
  Object.assign(process.env, practice.env);
  for (const [name, value] of Object.entries(practice.env)) if (/TOKEN|SECRET/.test(name)) rememberSecret(value);
  return practice;
}
