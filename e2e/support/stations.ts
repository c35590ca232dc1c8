/** A small library with a bug, and the scripted turns that take it through the line. */
export const WIDGETS = {
  "package.json": JSON.stringify({ name: "widgets", type: "module", scripts: { test: "node --test" } }, null, 2),
  "sum.js": "export function sum(values) {\n  return values.reduce((a, b) => a + b);\n}\n",
  "test/sum.test.js": `import assert from "node:assert";
import { test } from "node:test";
import { sum } from "../sum.js";

test("adds", () => {
  assert.equal(sum([1, 2]), 3);
  assert.equal(sum([5]), 5);
});
`,
};

export const call = (name, input = {}) => ({ name, input });
export const turn = (...calls) => ({ calls });
export const bash = (command) => call("bash", { command });
export const write = (path, content) => call("write_file", { path, content });
export const edit = (path, old_text, new_text) => call("edit_file", { path, old_text, new_text });

export const testFile = (body, from = 'import { sum } from "../sum.js";') =>
  `import assert from "node:assert";\nimport { test } from "node:test";\n${from}\n\n${body}\n`;

export const FIX = edit("sum.js", "a + b)", "a + b, 0)");
export const NEW_TEST = write(
  "test/empty.test.js",
  testFile('test("an empty list sums to 0", () => assert.equal(sum([]), 0));'),
);

export const classified = (output = {}) =>
  turn(
    call("submit", {
      type: "bug",
      priority: "medium",
      complexity: "small",
      affected_area: "sum",
      actionable: true,
      needs_clarification: false,
      summary: "sum throws on an empty list.",
      ...output,
    }),
  );

export const planned = (output = {}) =>
  turn(
    call("submit", {
      problem_statement: "`sum([])` throws, because `reduce` has no starting value.",
      approach: "Start the sum at 0.",
      plan: ["Pass 0 to `reduce`."],
      acceptance_criteria: ["`sum([])` returns 0."],
      ...output,
    }),
  );

export const PUSH = call("push_branch", { message: "Sum an empty list to 0" });
export const changed = (output = {}) => turn(call("submit", { change_summary: "`sum` starts at 0.", ...output }));

/** An implementer that makes these calls, pushes and submits. */
export const implementing = (...calls) => [turn(...calls, PUSH), changed()];

export function reviewed({ brief }, output = {}) {
  const criteria = /<acceptance_criteria>\n([\s\S]*?)\n</.exec(brief)[1].split("\n");
  const criteria_results = criteria.map((line) => ({
    criterion: line.slice(2),
    pass: true,
    evidence: "Ran it and saw that.",
  }));
  return turn(call("submit", { verdict: "approve", summary: "The fix is at the cause.", criteria_results, ...output }));
}

export const DEFAULT_SCRIPT = {
  classifier: [classified()],
  analyst: [planned()],
  implementer: implementing(FIX, NEW_TEST),
  reviewer: reviewed,
  other: [{ text: "A summary." }],
};

/** A script is a list of turns, or a function that returns a turn or such a list. */
export async function play(script, request) {
  if (typeof script === "function") return play(await script(request), request);
  if (!Array.isArray(script)) return script;
  if (request.turn >= script.length)
    throw new Error(`The ${request.agent} has no turn ${request.turn}: ${request.results}`);
  return play(script[request.turn], request);
}

export const never = () => new Promise(() => {});
