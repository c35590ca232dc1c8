import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { copyBlankDatabase } from "@/e2e/support/blank-database";
import { withPreparedStatements } from "./prepared";

const dir = fs.mkdtempSync(path.join(tmpdir(), "foreman-database-"));
let plain, database;
const rows = async (text, params, on = database) => (await on.query(text, params)).rows;
const countPrepared = async () => (await rows("select name from pg_prepared_statements", [], plain)).length;

beforeAll(async () => {
  await copyBlankDatabase(dir);
  plain = await PGlite.create(dir);
  database = withPreparedStatements(plain);
  await database.query("create table notes (id int primary key)");
});
afterAll(() => fs.rmSync(dir, { recursive: true }));

test("a statement is prepared once, and answers as PGlite itself does", async () => {
  const text = "select $1::jsonb a, $2::timestamptz b, $3::bytea c, $4::text[] d, $5::bool e, $6::bigint f, $7::text g";
  const some = [{ a: ["'"] }, new Date(1e12), Uint8Array.of(0, 255), ['"a,b"', null], false, 2n ** 60n, "é\\"];
  for (const params of [some, some.map(() => null), some])
    for (const options of [{}, { rowMode: "array", parsers: { 1184: String } }])
      expect(await database.query(text, params, options)).toEqual(await plain.query(text, params, options));
  expect(await countPrepared()).toBe(1);
});

test("one that fails spoils its transaction, and nothing after that", async () => {
  const add = (id, on) => rows("insert into notes values ($1) returning id", [id], on);
  await add(1);
  await expect(add(1)).rejects.toMatchObject({ code: "23505" });
  await expect(add("one")).rejects.toMatchObject({ code: "22P02" });
  await expect(rows("select from nowhere")).rejects.toMatchObject({ code: "42P01" });
  await expect(database.transaction((open) => add(2, open).then(() => add(1, open)))).rejects.toThrow("duplicate");
  await database.transaction(async (open) => {
    await open.query("savepoint before");
    await add(1, open).catch(() => open.query("rollback to savepoint before"));
    await add(3, open);
  });
  expect(await rows("select id from notes order by id")).toEqual([{ id: 1 }, { id: 3 }]);
});

test("a query from outside a transaction is not rolled back with it, and one that has ended takes no more", async () => {
  let outside, ended;
  const failing = database.transaction(async (open) => {
    ended = open;
    outside = database.query("insert into notes values (10)");
    await open.query("insert into notes values (11)");
    throw new Error("undone");
  });
  await expect(failing).rejects.toThrow("undone");
  await outside;
  await expect(ended.query("insert into notes values (11)")).rejects.toThrow("closed");
  expect(await rows("select id from notes where id >= 10")).toEqual([{ id: 10 }]);
});

test("a change to a table shows in a statement that was prepared before it", async () => {
  const first = () => rows("select * from notes where id = $1", [1]);
  expect(await first()).toEqual([{ id: 1 }]);
  await database.query("alter table notes add body text default 'new'");
  expect(await first()).toEqual([{ id: 1, body: "new" }]);
});

test("only so many are kept", async () => {
  for (let n = 0; n < 900; n++) expect(await rows(`select ${n} n`)).toEqual([{ n }]);
  expect(await countPrepared()).toBeLessThanOrEqual(400);
});

test("a plan that suited a small table is not kept for ever", async () => {
  const find = () => rows("select body from notes where id = $1", [1]);
  const planOfFind = async () => {
    const [{ name }] = await rows(
      "select name from pg_prepared_statements where statement ~ '^select body'",
      [],
      plain,
    );
    return JSON.stringify(await rows(`explain execute ${name}(1)`, [], plain));
  };
  await database.query("analyze notes");
  for (let n = 0; n < 10; n++) await find();
  await rows("insert into notes select generate_series(100, 10000)");
  expect(await planOfFind()).toContain("Seq Scan");
  for (let n = 0; n < 5000; n++) await rows("select 1");
  await find();
  expect(await planOfFind()).toContain("Index Scan");
});

test("a closed database refuses them", async () => {
  await database.close();
  await expect(rows("select 1")).rejects.toThrow("closed");
});
