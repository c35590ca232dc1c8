import type { Command } from "commander";
import { jsonOption } from "./output";

export interface Common {
  json?: boolean;
  repo?: string;
}

/** A subcommand that takes `--json`. */
export const subcommand = (parent: Command, usage: string, description: string) =>
  parent.command(usage).description(description).addOption(jsonOption());

/** One that asks the install about a repository. */
export const aboutRepo = (parent: Command, usage: string, description: string) =>
  subcommand(parent, usage, description).option("--repo <owner/repo>", "where the install has several");
