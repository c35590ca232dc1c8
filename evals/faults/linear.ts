import assert from "node:assert/strict";
import { startLinear } from "@/e2e/support/linear";
import { call, FIX, implementing, turn } from "@/e2e/support/stations";
import { reaches } from "./journey";
import { withRig } from "./rig";

let journeys = 0;

/** An issue delegated in Linear becomes a draft. It fails unless Linear was told each thing exactly once. */
async function journey(factory, linear) {
  const title = `Delegated issue ${++journeys}.`;
  const pulls = async () => (await factory.github("GET /pulls?state=all&per_page=100")).length;
  const before = await pulls();
  factory.script(title, { implementer: implementing(FIX) });
  const comment = factory.words("fix this", [turn(call("start_line")), { text: "The line has it." }]);
  const session = await linear.open(factory, { title, comment });
  const line = async () =>
    (await factory.api("/runs?kind=line&limit=100")).items.find((candidate) => candidate.title === title);
  const { pullRequestUrl } = await reaches(factory, line, "delivered");
  await reaches(factory, async () => ({ id: session.delivery.runId }), "finished");

  assert.equal(await pulls(), before + 1);
  const said = session.activities().map(({ content }) => content.action ?? content.body);
  assert.equal(new Set(said).size, said.length, `something was said twice: ${JSON.stringify(said)}`);
  for (const words of ["Reading the issue.", "The line has it.", "Implement", "Review", pullRequestUrl])
    assert.ok(
      said.some((text) => text.includes(words)),
      `"${words}" is not in ${JSON.stringify(said)}`,
    );
  assert.equal(session.updates().at(-1).externalUrls.at(-1).url, pullRequestUrl);
}

function pointOf(name, { input }) {
  const done = input?.plan?.filter(({ status }) => status === "completed").length;
  const { action, body } = input?.content ?? {};
  const about = action ?? body?.slice(0, 12) ?? (input && `${done} steps done`);
  return { name: `Linear's ${name}${about ? ` (${about})` : ""}`, kind: input ? "write" : "read" };
}

/** A rig whose points are the requests to Linear. */
export async function withLinearRig({ env }, work) {
  const linear = await startLinear();
  return withRig({ env: { ...linear.env, ...env } }, ({ factory }) => {
    const rig = { factory, linear, onPoint: (_, send) => send(), journey: () => journey(factory, linear) };
    linear.intercept = ({ name, variables, answer }) => rig.onPoint(pointOf(name, variables), async () => answer());
    return work(rig);
  }).finally(linear.close);
}
