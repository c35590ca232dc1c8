import type { Command } from "commander";
import type { List } from "@/lib/views/list";
import type { FiringView, ScheduleView } from "@/lib/views/schedules";
import { api, part, withQuery } from "./client";
import { aboutRepo, type Common } from "./command";
import { print, table } from "./output";
import { followAndPrint } from "./run";

type Changes = Common & {
  cron?: string;
  timeZone?: string;
  prompt?: string;
  slack?: boolean;
  on?: boolean;
  off?: boolean;
};

const describe = (items: ScheduleView[]) =>
  table(
    items.map(({ name, cron, timeZone, nextAt, latest }) => [
      name,
      cron,
      timeZone,
      nextAt ? `next ${nextAt}` : "off",
      latest ? `last ${latest.status}` : "",
    ]),
  );

export function schedules(program: Command): void {
  const parent = program.command("schedules").description("list, set and run schedules");
  const route = (name: string, { repo }: Common, rest = "") => withQuery(`/schedules/${part(name)}${rest}`, { repo });

  aboutRepo(parent, "list", "list schedules").action(async (options: Common) =>
    print(await api<List<ScheduleView>>(withQuery("/schedules", { repo: options.repo })), options, ({ items }) =>
      describe(items),
    ),
  );
  aboutRepo(parent, "set <name>", "add or change one")
    .option("--cron <expression>", 'five fields, such as "0 9 * * 1-5"')
    .option("--time-zone <zone>", "such as Europe/Berlin")
    .option("--prompt <text>", "what the orchestrator is asked")
    .option("--slack", "also send its report to Slack")
    .option("--no-slack", "do not")
    .option("--on", "turn it on")
    .option("--off", "turn it off")
    .action(async (name: string, options: Changes) => {
      const { cron, timeZone, prompt, slack: toSlack, on, off } = options;
      const changes = { cron, timeZone, prompt, toSlack, enabled: off ? false : on };
      print(await api<ScheduleView>(route(name, options), changes, "PUT"), options, (saved) => describe([saved]));
    });
  aboutRepo(parent, "remove <name>", "remove one").action(async (name: string, options: Common) =>
    print(await api(route(name, options), undefined, "DELETE"), options, () => `Removed ${name}.`),
  );
  aboutRepo(parent, "run <name>", "fire one now, and follow it").action(async (name: string, options: Common) =>
    followAndPrint((await api<FiringView>(route(name, options, "/run"), {})).id, options),
  );
  aboutRepo(parent, "history <name>", "show its firings with their reports").action(
    async (name: string, options: Common) =>
      print(
        await api<List<FiringView>>(route(name, options, "/runs")),
        options,
        ({ items }) =>
          items
            .map(({ createdAt, status, reason, report }) => `${createdAt} ${status}\n${report ?? reason ?? ""}`)
            .join("\n\n") || "It has not fired.",
      ),
  );
}
