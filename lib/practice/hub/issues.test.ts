import { expect, test, vi } from "vitest";
import { ask, graphql, hub, numbers, openPull, REPO } from "@/e2e/support/hub";

test("refuses what GitHub refuses", async () => {
  expect((await ask("writer", "POST issues", { title: " " })).status).toBe(422);
  expect((await ask("writer", "POST issues", { title: "Long", body: "修".repeat(65_536) })).status).toBe(201);
  expect((await ask("writer", "POST issues/1/comments", { body: "x".repeat(65_537) })).status).toBe(422);
  expect((await ask("writer", "DELETE issues/1/labels/bug")).status).toBe(404);
  expect((await ask("writer", "GET issues?since=yesterday")).status).toBe(422);
  expect((await ask("writer", "GET issues/9")).status).toBe(404);
});

test("pages, in any letter case", async () => {
  for (const labels of [["bug"], [], ["BUG"], ["Bug"]]) await hub.fileIssue(REPO, { title: "Crash", labels });
  const { data, headers } = await ask("writer", "GET /repos/ACME/Widgets/issues?labels=bUg&per_page=2");
  expect(data.map(({ number, labels }) => [number, labels[0].name])).toEqual([
    [4, "bug"],
    [3, "bug"],
  ]);
  const next = /<[^>]+\/api\/v3([^>]+)>; rel="next"/.exec(headers.get("link"))[1];
  expect(await numbers(`GET ${next}`)).toEqual([1]);
});

test("a comment moves updated_at, in whole seconds, and only a new body counts as an edit", async () => {
  for (const title of ["First", "Second"]) await hub.fileIssue(REPO, { title, author: "stranger" });
  vi.setSystemTime("2099-01-01T00:00:00.900Z");
  await ask("writer", "POST issues/1/comments", { body: "Seen" });
  await ask("writer", "PATCH issues/2", { title: "Second" });
  expect((await ask("writer", "GET issues?since=2099-01-01T00:00:00Z")).data).toMatchObject([
    { number: 1, updated_at: "2099-01-01T00:00:00Z" },
  ]);
  expect(await numbers("GET issues?sort=updated&direction=asc")).toEqual([2, 1]);
  const edit = async () =>
    (
      await graphql(
        "writer",
        '{ repository(owner: "acme", name: "widgets") { issue(number: 1) { editor { login } } } }',
      )
    ).data.repository.issue.editor;
  expect(await edit()).toBeNull();
  await ask("stranger", "PATCH issues/1", { body: "More" });
  expect(await edit()).toEqual({ login: "stranger" });
});

test("a search keeps to its qualifiers, and a second repo: widens it", async () => {
  await hub.createRepository({ name: "acme/other" });
  for (const repo of [REPO, "acme/other"]) await hub.fileIssue(repo, { title: "Crash on start" });
  await openPull({ title: "Fix the crash" });
  const count = async (q) => (await ask("writer", `GET /search/issues?q=${encodeURIComponent(q)}`)).data.total_count;
  expect(await count(`crash repo:${REPO}`)).toBe(2);
  expect(await count(`crash repo:${REPO} is:pr`)).toBe(1);
  expect(await count(`"on start" repo:${REPO} is:closed`)).toBe(0);
  expect(await count(`crash is:issue repo:${REPO} repo:acme/other`)).toBe(2);
});
