import type { Command } from "commander";
import { EXIT, jsonOption, print } from "./output";

export function validate(program: Command): void {
  program
    .command("check-stations", { hidden: true })
    .description("check the stations and the built-in tools; `npm run validate` does this")
    .addOption(jsonOption())
    .action(async (options: { json?: boolean }) => {
      const [{ builtInTools }, { problemsIn }, { readSkills }, { STATIONS }] = await Promise.all([
        import("@/lib/catalog"),
        import("@/lib/catalog/validate"),
        import("@/lib/orchestrator/skills"),
        import("@/stations"),
      ]);
      const tools = builtInTools();
      const problems = problemsIn(
        STATIONS,
        tools,
        (await readSkills()).map(({ name }) => name),
      );
      print(
        { problems },
        options,
        () => problems.join("\n") || `Checked ${STATIONS.length} stations and ${tools.length} tools.`,
      );
      if (problems.length > 0) process.exitCode = EXIT.failed;
    });
}
