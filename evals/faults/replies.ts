import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { never } from "@/e2e/support/stations";
import { withLinearRig } from "./linear";
import { withRig } from "./rig";

const AT_ONCE = { "retry-after": "0" };
const refusal = (status) =>
  Response.json({ message: "Try later", error: { message: "Try later" } }, { status, headers: AT_ONCE });

/** Each takes the place of a request's first try. Those that call `send` let it take effect. */
const BAD_REPLIES = {
  429: () => refusal(429),
  500: () => refusal(500),
  "lost reply": (send) => send().then(() => refusal(502)),
  async "cut stream"(send) {
    const response = await send();
    const whole = new Uint8Array(await response.arrayBuffer());
    const body = new ReadableStream({
      start: (stream) => stream.enqueue(whole.slice(0, whole.length / 2)),
      pull: (stream) => sleep(50).then(() => stream.error("    (a reply was cut)")),
    });
    return new Response(body, {
      status: response.status,
      headers: { "content-type": response.headers.get("content-type") },
    });
  },
  timeout: (send) => send().then(never),
};

/** One journey, in which `faultAt` names the bad reply, if any, to each point's first try. Returns how many it gave. */
export async function journeyWithBadReplies(rig, faultAt) {
  const met = new Set();
  rig.onPoint = (point, send) => {
    const fault = !met.has(point.name) && faultAt(point);
    if (!fault) return send();
    met.add(point.name);
    return BAD_REPLIES[fault](send);
  };
  await rig.journey();
  assert.notEqual(met.size, 0);
  return met.size;
}

/** Each timeout takes its real time, so only these get one. */
const SLOW_POINTS =
  /^(?:POST \/pulls|POST \/git-receive-pack|GET \/labels|the reviewer's turn 1|Linear's (?:user|.*Delivered.*|.*4 steps done.*))$/;

const eachBadReply = (withSomeRig, { say }) =>
  withSomeRig({}, async (rig) => {
    let total = 0;
    for (const fault of Object.keys(BAD_REPLIES)) {
      const count = await journeyWithBadReplies(
        rig,
        ({ name }) => (fault !== "timeout" || SLOW_POINTS.test(name)) && fault,
      );
      say(`${fault}, at ${count} points`);
      total += count;
    }
    return `${total} bad replies`;
  });

export const replies = (options) => eachBadReply(withRig, options);
export const repliesFromLinear = (options) => eachBadReply(withLinearRig, options);
