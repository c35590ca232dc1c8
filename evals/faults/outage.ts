import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { assertNoSandboxIsLeft, journey, redeliverUnacknowledged, rehearse } from "./journey";
import { letLeasesLapse, withPostgres } from "./kills";
import { shuffled, withRig } from "./rig";

const OUTAGES = 12;
const EACH_JOURNEY = 4;

/** Stands between Foreman and Postgres. While it is down it drops every connection, old and new. */
async function startSwitch(url) {
  const sockets = new Set();
  let isDown = false;
  const server = createServer((near) => {
    if (isDown) return near.destroy();
    const far = connect(Number(new URL(url).port), "127.0.0.1");
    sockets.add(near);
    near.pipe(far).pipe(near);
    near.on("error", () => {}).on("close", () => sockets.delete(near) && far.destroy());
    far.on("error", () => near.destroy());
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: url.replace(/:\d+\//, `:${server.address().port}/`),
    async downFor(ms) {
      isDown = true;
      for (const socket of sockets) socket.destroy();
      await sleep(ms);
      isDown = false;
    },
  };
}

/** The database goes away just as a write or a turn has happened, so its record cannot be stored. */
export const outage = ({ random, say }) =>
  withPostgres(async (env) => {
    const database = await startSwitch(env.DATABASE_URL);
    return withRig({ env: { ...env, DATABASE_URL: database.url } }, async (rig) => {
      const { factory } = rig;
      const points = (await rehearse(rig)).filter(({ kind }) => kind !== "read");
      const left = shuffled(points, random).slice(0, OUTAGES);
      while (left.length > 0) {
        const names = left.splice(0, EACH_JOURNEY).map(({ name }) => name);
        const [waiting, returns] = [new Set(names), []];
        const interrupt = async () => {
          await database.downFor(random() * 3000);
          await letLeasesLapse({ variables: env });
          await redeliverUnacknowledged(factory);
        };
        rig.onPoint = async ({ name }, send) => {
          const response = await send();
          if (waiting.delete(name)) returns.push(interrupt());
          return response;
        };
        await journey(factory);
        await Promise.all(returns);
        assert.deepEqual([...waiting], []);
        await assertNoSandboxIsLeft(factory.variables.FACTORY_DATA_DIR);
        say(`survived outages after: ${names.join("; ")}`);
      }
      return `${OUTAGES} outages of Postgres, and no restart`;
    });
  });
