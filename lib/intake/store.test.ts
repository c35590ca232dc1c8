import { afterAll, beforeAll, expect, test } from "vitest";
import { db } from "@/db";
import { deliveries } from "@/db/schema";
import { openInProcess } from "@/e2e/support/in-process";
import { storeDelivery } from "./store";

let close;
beforeAll(async () => {
  close = await openInProcess();
});
afterAll(() => close());

const store = (id) => storeDelivery({ id, source: "github", event: "ping", payload: {} });

test("of deliveries that arrive together, a twin is stored once and a bad one fails alone", async () => {
  const outcomes = await Promise.allSettled(["a", "twin", "bad\0", "twin", "b"].map(store));
  expect(outcomes.map(({ status, value }) => value ?? status)).toEqual([true, true, "rejected", false, true]);
  expect(await Promise.all(["a", "c"].map(store))).toEqual([false, true]);
  const stored = await db().select().from(deliveries).orderBy(deliveries.position);
  expect(stored.map(({ id }) => id)).toEqual(["a", "twin", "b", "c"]);
});
