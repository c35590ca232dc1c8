import { globSync, readFileSync } from "node:fs";
import { test } from "vitest";
import { chatWith } from "../../support/conversations";
import { REPO } from "../../support/factory";
import { call, classified } from "../../support/stations";
import { button, expect, glance, inspect } from "../support/browser";
import { VAULT } from "../support/team";

const pathOf = (file) =>
  file.replace(/^app(?:\/\(dashboard\))?|\/(?:page|route)\.tsx?$/g, "").replace(/\[+[^/]+\]/g, "x") || "/";

export function access(team) {
  test("every page and every route under /api/v1 turns away a signed-out visitor", async () => {
    const { url } = team.factory;
    const [pages, routes] = ["app/(dashboard)/**/page.tsx", "app/api/v1/**/route.ts"].map((pattern) =>
      globSync(pattern),
    );
    expect(Math.min(pages.length, routes.length)).toBeGreaterThan(5);
    for (const file of pages) {
      // The layout's check would hide a page that lacks its own.
      expect(readFileSync(file, "utf8"), file).toMatch(/await page(?:Viewer|Operator)\(\)/);
      const response = await fetch(url + pathOf(file), { redirect: "manual" });
      expect(response.headers.get("location"), file).toMatch(/^\/sign-in/);
    }
    for (const file of routes) {
      for (const method of ["GET", "POST", "PUT", "PATCH", "DELETE"]) {
        expect([401, 405], `${method} ${file}`).toContain((await fetch(url + pathOf(file), { method })).status);
      }
    }
  });

  test("a visitor signs in with the password, lands where they were going, and signs out", async () => {
    const page = await team.visitor({ refusals: [401] });
    const response = await page.goto("/deliveries?outcome=ignored", { waitUntil: "networkidle" });
    expect(response.headers()["content-security-policy"]).toContain("img-src 'self' data:");
    await page.getByLabel("Admin password").fill("a guess");
    await button(page, "Sign in").click();
    await expect(page.getByRole("main").getByRole("alert")).toContainText(/password/i);
    await inspect(page, "sign-in");
    await team.signIn(page, "admin");
    await expect(page).toHaveURL("/deliveries?outcome=ignored");

    const fromElsewhere = await page.request.post("/api/v1/runs", {
      headers: { origin: team.factory.hub.url },
      data: {},
    });
    expect(fromElsewhere.status()).toBe(403);
    await button(page, "Account: admin").click();
    await page.getByRole("menuitem", { name: "Sign out" }).click();
    await expect(page).toHaveURL(/sign-in/);
    expect((await page.request.get("/api/v1/runs")).status()).toBe(401);
  });

  test("people see only their repositories, and lose them with their permission", async () => {
    const { factory } = team;
    const script = { classifier: [classified({ needs_clarification: true, questions: ["Which key?"] })] };
    const run = await (await factory.label({ repo: VAULT, title: "Rotate the vault's key", script })).reaches(
      "waiting",
    );
    const page = await team.as("colleague", "/?q=vault", { refusals: [404] });
    await expect(page.getByText("No runs match")).toBeVisible();
    await expect(page.getByRole("link", { name: "Settings" })).toHaveCount(0);
    for (const path of [`/runs/${run.id}`, "/settings", "/policy"])
      expect((await page.goto(path)).status(), path).toBe(404);
    await glance(page, "not-found");

    const statusOf = async (path) => (await page.request.get(`/api/v1${path}`)).status();
    for (const part of ["", "/events", "/diff", "/artifacts"])
      expect(await statusOf(`/runs/${run.id}${part}`)).toBe(404);
    for (const path of [
      "/settings",
      "/policy",
      "/secrets",
      "/doctor",
      "/runtimes",
      "/host-policy",
      "/catalog/findings",
    ])
      expect(await statusOf(path)).toBe(403);
    for (const path of ["/runs", "/deliveries", "/calls", "/inbox"]) {
      expect(await (await page.request.get(`/api/v1${path}`)).text(), path).not.toContain(VAULT);
    }

    const { call: unparked } = await chatWith(factory, { repo: REPO }).use(
      call("github__createIssue", { title: "From a chat" }),
    );
    expect([unparked.status, await statusOf(`/calls/${unparked.id}`)]).toEqual(["succeeded", 404]);
    expect(await (await page.request.get("/api/v1/calls")).text()).not.toContain(unparked.id);

    await page.goto("about:blank");
    factory.hub.setRole(REPO, "colleague", "read");
    const write = await page.request.post("/api/v1/runs", {
      headers: { origin: factory.url },
      data: { title: "More" },
    });
    expect([write.status(), await statusOf("/runs")]).toEqual([403, 403]);
    factory.hub.setRole(REPO, "colleague", "write");
  });

  test("someone with no permission signs in to nothing", async () => {
    const page = await team.visitor();
    await page.goto("/", { waitUntil: "networkidle" });
    await team.signIn(page, "stranger");
    await expect(page.getByRole("heading", { name: "No access" })).toBeVisible();
    expect((await page.request.get("/api/v1/runs")).status()).toBe(403);
  });
}
