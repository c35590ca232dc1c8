import { closeDatabase, openDatabase } from "@/db";

/** Lets a test call `lib` directly, on a database of its own. Settings are read once, so call it once in a file. */
export async function openInProcess(variables) {
  Object.assign(process.env, { FACTORY_REPO: "acme/widgets", FACTORY_SECRET: "a-secret-for-tests", ...variables });
  await openDatabase({});
  return closeDatabase;
}
