import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { copyBlankDatabase } from "@/e2e/support/blank-database";
import { openEmbedded } from "./embedded";

const LOG_SEGMENT_BYTES = 16 * 1024 * 1024;

async function openBlank() {
  const dir = fs.mkdtempSync(path.join(tmpdir(), "foreman-database-"));
  await copyBlankDatabase(dir);
  const database = await openEmbedded(dir);
  onTestFinished(() => database.close().then(() => fs.rmSync(dir, { recursive: true })));
  return database;
}

test("a file that could not be made while the folder was read-only is made afterwards", async () => {
  const database = await openBlank();
  await database.query("create table notes (body text)");
  await database.query("insert into notes values ('kept')");
  // A table's second page comes with a new file, which maps its free space.
  const grow = () => database.query("insert into notes select repeat('a', 1000) from generate_series(1, 20)");

  // Permissions would not hold back a test that runs as root.
  const refusing = vi.spyOn(fs, "writeFileSync").mockImplementation(() => {
    throw Object.assign(new Error("permission denied"), { code: "EACCES" });
  });
  await expect(grow().finally(() => refusing.mockRestore())).rejects.toThrow(/Permission denied/);

  await grow();
  expect((await database.query("select from notes")).rows).toHaveLength(21);
});

test("a log that cannot be written in the middle of a statement fails that statement, and no more", async () => {
  const database = await openBlank();
  await database.query("create table notes (body bytea)");
  // Too large for the log's buffers, so it is written before the commit.
  const add = () => database.query("insert into notes values ($1)", [randomBytes(4_000_000)]);

  const { writeSync } = fs;
  const refusing = vi.spyOn(fs, "writeSync").mockImplementation((file, ...rest) => {
    if (fs.fstatSync(file).size !== LOG_SEGMENT_BYTES) return writeSync(file, ...rest);
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  });
  await expect(add().finally(() => refusing.mockRestore())).rejects.toThrow(/could not write to log/);

  await add();
  expect((await database.query("select from notes")).rows).toHaveLength(1);
});
