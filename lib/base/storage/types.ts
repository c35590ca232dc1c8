/** Holds what is too large for a row: artifacts, diffs, candidates and save points. Keys are the factory's own. */
export interface Storage {
  put(key: string, content: Uint8Array | string): Promise<void>;
  /** Throws when the key is missing. */
  get(key: string): Promise<Buffer>;
  /** Deletes the key, and every key under it as a folder. */
  delete(key: string): Promise<void>;
  list(): Promise<string[]>;
}

export const missing = (key: string) => Object.assign(new Error(`${key} is no longer stored.`), { code: "ENOENT" });

export const isMissing = (error: unknown) => error instanceof Error && "code" in error && error.code === "ENOENT";
