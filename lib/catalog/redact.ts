import { maskDeep } from "@/lib/text/mask";

const SECRET_NAME = /token|secret|passw(?:or)?d|passphrase|credential|authorization|(?:api|access|private)[_-]?key/i;
const REDACTED = "[masked]";

/** Arguments as they may be shown: without what looks like a secret, or is named as one. */
export const redactArgs = (args: unknown): unknown =>
  JSON.parse(JSON.stringify(maskDeep(args) ?? null), (name, value) =>
    SECRET_NAME.test(name) && typeof value === "string" ? REDACTED : value,
  );

export function secretsIn(args: unknown): string[] {
  const found: string[] = [];
  JSON.stringify(args, (name, value) => {
    if (SECRET_NAME.test(name) && typeof value === "string") found.push(value);
    return value;
  });
  return found;
}

/** Takes these exact values out of a program's output, in case it repeats what it was given. */
export const redactValues = (text: string, values: string[]) =>
  values
    .filter((value) => value.length >= 4)
    .sort((a, b) => b.length - a.length)
    .reduce((rest, value) => rest.replaceAll(value, REDACTED), text);
