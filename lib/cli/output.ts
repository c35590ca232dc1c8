import { stripVTControlCharacters } from "node:util";
import { Option } from "commander";

/** Beside 0, which means that what was asked for is so. */
export const EXIT = { failed: 1, usage: 2, waitingOnPerson: 3 } as const;

export const jsonOption = () => new Option("--json", "print JSON, for scripts");

/** Prints `value` as JSON, or else its description, in which outside text cannot steer the terminal. */
export function print<Value>(value: Value, { json }: { json?: boolean }, describe: (value: Value) => string): void {
  if (json) console.log(JSON.stringify(value, null, 2));
  else console.log(stripVTControlCharacters(describe(value)).replace(/[^\P{Cc}\n\t]/gu, ""));
}

/** Rows as aligned columns. */
export function table(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const line = (row: string[]) => row.map((cell, column) => cell.replace(/\s+/g, " ").padEnd(width(column)));
  return rows.map((row) => line(row).join("  ").trimEnd()).join("\n");
}

/** Named values, without those that are absent. */
export const facts = (named: Record<string, unknown>) =>
  table(
    Object.entries(named).flatMap(([name, value]) =>
      value === null || value === undefined || value === "" ? [] : [[`${name}:`, String(value)]],
    ),
  );

/** Progress goes to standard error, so that standard output is the result alone. */
export const progress = (line: string) => console.error(stripVTControlCharacters(line).replace(/\p{Cc}/gu, " "));

export const failIf = (condition: unknown) => {
  if (condition) process.exitCode = EXIT.failed;
};
