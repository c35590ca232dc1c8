import path from "node:path";
import type { Entry } from "./file";

const PLACEHOLDER = /(?<!\$)\{([A-Za-z_][\w-]*)\}/g;
const INTERPRETER = /^(?:(?:ba|z|da|k|fi)?sh|node|python[\d.]*|ruby|perl|php|pwsh)$/;
const TAKES_CODE = /^-(?:[a-z]*[cepr]|-eval|-print|Command)$/;

/** The inputs that an argument is made from. `{source}` is the entry's own file. */
const inputsIn = (argument: string) =>
  [...argument.matchAll(PLACEHOLDER)].map(([, name = ""]) => name).filter((name) => name !== "source");

/** No shell sees these. A list fills an argument of its own once for each item, and an absent input drops its argument. */
export function argumentsFor({ command = [], source }: Entry, args: Record<string, unknown>): string[] {
  const values: Record<string, unknown> = { ...args, source: source && `./${source}` };
  const written = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  return command.flatMap((argument) => {
    const names = inputsIn(argument);
    if (names.some((name) => !Object.hasOwn(args, name) || args[name] === null)) return [];
    const only = argument === `{${names[0]}}` && values[names[0] ?? ""];
    return Array.isArray(only) ? only.map(written) : argument.replace(PLACEHOLDER, (_, name) => written(values[name]));
  });
}

export function templateProblems({ command = [], input, source }: Entry): string[] {
  const declared = Object.keys(input.properties ?? {});
  const unknown = [...new Set(command.flatMap(inputsIn))].filter((name) => !declared.includes(name));
  return [
    ...unknown.map((name) => `Its command uses {${name}}, which its input does not declare.`),
    ...(!source && command.join().includes("{source}") ? ["Its command uses {source}, and it has none."] : []),
  ];
}

/** Shapes in which a caller's value would be run as code. */
export function injectionProblems({ command = [] }: Entry): string[] {
  const isCode = (index: number) =>
    index === 0 ||
    (command.slice(0, index).some((earlier) => INTERPRETER.test(path.basename(earlier))) &&
      TAKES_CODE.test(command[index - 1] ?? "") &&
      !command.slice(0, index).includes("{source}")) ||
    INTERPRETER.test(path.basename(command[index - 1] ?? "")) ||
    ["eval", "env", "xargs"].includes(command[index - 1] ?? "");
  return command.flatMap((argument, index) =>
    isCode(index) ? inputsIn(argument).map((name) => `Its command would run {${name}} as code.`) : [],
  );
}
