import { Command, Option } from "commander";
import { log } from "@/lib/base/log";
import { OLD_FAULTS, openSimulation } from "./simulate";

const program = new Command("npm run simulate --")
  .option("--schedules <number>", "how many to play", Number, 10_000)
  .option("--from <seed>", "the first seed", Number, 1)
  .option("--seed <seed>", "play only this one, statement by statement", Number)
  .addOption(new Option("--put-back <fault>", "an old fault, to see it caught").choices(Object.keys(OLD_FAULTS)))
  .parse();
const { schedules, from, seed: only, putBack } = program.opts();
const [first, count] = only === undefined ? [from, schedules] : [only, 1];
if (!Number.isInteger(first) || !Number.isInteger(count))
  program.error("--seed, --from and --schedules take whole numbers.");

log.level = "silent";
const simulation = await openSimulation();
let failures = 0;
let statements = 0;
try {
  for (let done = 1; done <= count; done++) {
    const { seed, scene, events, steps, faults, trace } = await simulation.play(first + done - 1, putBack);
    statements += steps;
    if (only !== undefined) console.log(trace.join("\n"));
    if (faults.length > 0) {
      failures++;
      console.log(`Seed ${seed} (${scene}: ${events.join(", ")}): ${[...new Set(faults)].join(" ")}`);
    }
    if (done % 25 === 0 || done === count) console.log(`${done} schedules, ${statements} steps, ${failures} failed.`);
  }
} finally {
  await simulation.close();
}
const again = putBack ? ` --put-back ${putBack}` : "";
if (failures > 0) console.log(`To see one step by step: npm run simulate -- --seed <seed>${again}`);
process.exit(failures > 0 ? 1 : 0);
