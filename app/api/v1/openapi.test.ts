import { globSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { describeApi } from "./openapi";

test("public/openapi.json describes every route as it is now", async () => {
  const routes = {};
  for (const file of globSync("**/route.ts", { cwd: import.meta.dirname })
    .filter((name) => !name.includes("..."))
    .sort()) {
    routes[`/${path.dirname(file).replace("[id]", "{id}")}`] = await import(path.join(import.meta.dirname, file));
  }
  const description = describeApi(routes);
  expect(Object.keys(description.paths).filter((route) => Object.keys(description.paths[route]).length === 0)).toEqual(
    [],
  );
  expect(description.paths["/brain"].put.requestBody.content["application/json"].schema.required).toEqual([
    "brain",
    "version",
  ]);
  await expect(`${JSON.stringify(description, null, 2)}\n`).toMatchFileSnapshot("../../../public/openapi.json");
});
