import type { Command } from "commander";

export function migrate(program: Command): void {
  program
    .command("migrate")
    .description("check the settings and bring the database up to date, as a build on Vercel does")
    .action(async () => {
      const [{ checkSettings }, { withStore }] = await Promise.all([
        import("@/lib/server/configure"),
        import("@/lib/server/store"),
      ]);
      checkSettings();
      await withStore(async () => console.log("The database is up to date."));
    });
}
