import { expect, test } from "vitest";
import { ask, hub, REPO, tokens } from "@/e2e/support/hub";

test("a job's log is behind a redirect, and a rerun replaces its check", async () => {
  const log = `${"noise\n".repeat(1_000_000)}Error: last`;
  const { checkIds } = await hub.addWorkflowRun(REPO, "trunk", [{ name: "test", conclusion: "failure", log }]);
  const response = await fetch(`${hub.apiUrl}/repos/${REPO}/actions/jobs/${checkIds[0]}/logs`, {
    headers: { authorization: `token ${tokens.writer}` },
  });
  expect(response.redirected).toBe(true);
  expect((await response.text()) === log).toBe(true);
  await hub.addWorkflowRun(REPO, "trunk", [{ name: "test", conclusion: "success" }]);
  expect((await ask("writer", "GET commits/trunk/check-runs")).data.check_runs).toMatchObject([
    { conclusion: "success" },
  ]);
  expect((await ask("writer", "GET commits/trunk/status")).data).toMatchObject({ state: "pending", total_count: 0 });
});
