import { test } from "vitest";
import { REPO } from "../../support/factory";
import { classified } from "../../support/stations";
import { button, expect, glance, inspect, openTab, region } from "../support/browser";

const attempt = (lineUp, passes) => ({
  ...{ task: "a1", title: "Sum an empty list", lineUp, passes, isDelivered: true, reason: "", verdict: "proven" },
  ...{ costUsd: 0.4, unpricedTokens: 0, durationMs: 90_000 },
});
const BACKTEST = {
  ...{ id: "0123456789abcdef", repository: REPO, updatedAt: new Date().toISOString(), fair: ["a1"] },
  lineUps: ["compatible/first", "compatible/second"],
  skipped: [{ task: "b2", title: "Round to even", reason: "Its tests pass without the fix." }],
  results: [attempt("compatible/first", true), attempt("compatible/second", false)],
};

export function operating(team) {
  test("a delivery says why it was ignored, and a retry decides it again", async () => {
    const { factory } = team;
    const script = { classifier: [classified({ actionable: false })] };
    const issue = await factory.file({ script });
    const demote = async (request, next) =>
      request.url.endsWith("/triager/permission") ? Response.json({ permission: "read", role_name: "read" }) : next();
    factory.intercepts.add(demote);
    await issue.label("triager");
    const { reason } = await issue.outcomeOf("issues.labeled");
    factory.intercepts.delete(demote);

    const page = await team.as("admin", "/deliveries");
    await inspect(page, "deliveries");
    await page.getByRole("searchbox").fill("triager");
    await expect(page.getByRole("list", { name: "Deliveries" }).getByRole("button")).toHaveCount(1);
    await page.getByText(reason).click();
    await expect(region(page, "Payload")).toContainText(issue.title);
    await glance(page, "delivery");
    await button(page, "Retry").click();
    await page.getByRole("link", { name: "Open the run" }).click();
    await expect(page.getByRole("heading", { name: issue.title })).toBeVisible();
  });

  test("insights count the merged draft and the failed run", async () => {
    const { factory, draft } = team;
    const { node_id } = await draft.read();
    const query = `mutation { markPullRequestReadyForReview(input: {pullRequestId: "${node_id}"}) { clientMutationId } }`;
    const headers = { authorization: `token ${factory.tokens.maintainer}`, "content-type": "application/json" };
    await fetch(`${factory.hub.url}/api/graphql`, { method: "POST", headers, body: JSON.stringify({ query }) });
    await factory.github(`PUT /pulls/${draft.number}/merge`, {});
    await draft.outcomeOf("pull_request.closed");

    await factory.api("/backtests", BACKTEST);

    const page = await team.as("admin", `/insights?repo=${REPO}`);
    await expect(region(page, "Merge rate")).toContainText("100%1 merged of 1");
    await expect(region(page, "Merged without human edits").getByRole("paragraph").first()).toHaveText("100%");
    await inspect(page, "insights");
    await button(page, "2 attempts").click();
    await expect(region(page, "Backtests")).toContainText(/Solved1 of 1.*0 of 1.*Solved.*Fails the hidden tests/s);
    await button(page, "1 task left out").click();
    await glance(page, "backtests");
    await page.getByText("7 days").click();
    await expect(page).toHaveURL(/days=7/);
    await page.getByRole("link", { name: "A station did not finish" }).click();
    await expect(page.getByRole("heading", { name: "Explain the rounding rule" })).toBeVisible();
  });

  test("a policy edit is replayed before it is saved, keeps to the floors, and can be undone", async () => {
    const decision = async () =>
      (await team.factory.api("/tools/line__openDraft/plan", { args: {}, trust: "unattended" })).decision;
    const page = await team.as("admin", "/policy");
    await expect(page.getByLabel("github__mergePullRequest when trusted").getByText("Run")).toHaveJSProperty(
      "disabled",
      true,
    );
    await expect(page.getByLabel("update_factory_brain when unattended")).toHaveCount(0);
    await page.getByLabel("line__openDraft when unattended").selectOption("deny");
    await page.reload();
    await expect(region(page, "Unsaved changes")).toContainText("1 unsaved change");
    await inspect(page, "policy");

    await button(page, "Replay and save").click();
    await expect(region(page, "Replay")).toContainText(/1 would have gone differently.*line__openDraft.*Run.*Deny/);
    await glance(page, "policy-replay");
    expect(await decision()).toBe("run");
    await button(page, "Save").click();
    await expect(region(page, "Unsaved changes")).toHaveCount(0);
    await expect.poll(decision).toBe("deny");

    await openTab(page, "Versions");
    await expect(region(page, "Version 1")).toContainText(/By admin.*line__openDraft/);
    await button(region(page, "The defaults"), "Restore").click();
    await button(page, "Save").click();
    await expect(region(page, "Version 2")).toContainText("In force");
    await glance(page, "policy-versions");
    expect(await decision()).toBe("run");
  });
}
