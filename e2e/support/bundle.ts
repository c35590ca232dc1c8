import path from "node:path";
import { compiledFolder } from "@/bin/compiled.mjs";

const ENTRIES = ["e2e/support/api-server.ts", "lib/server/main.ts", "lib/cli/main.ts"];
let folder;

/** The journeys' global set-up. Each worker would otherwise compile the same entries at the same time. */
export const setup = () => void compiledFolder(ENTRIES);

/** The same command, with the compiled file in place of each entry that it names. */
export const compiled = (command) =>
  command.map((word) => {
    if (!ENTRIES.includes(word)) return word;
    folder ??= compiledFolder(ENTRIES);
    return path.join(folder, word.replace(/ts$/, "js"));
  });
