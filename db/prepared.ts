import { type PGlite, parse, protocol, type QueryOptions, type Results, type Transaction } from "@electric-sql/pglite";
import { Mutex } from "async-mutex";

const { serialize } = protocol;

/** A run uses about a hundred. */
const KEPT = 400;
/** Postgres keeps a plan that it made for a small table, however the table grows. So all start again this often. */
const KEPT_FOR_QUERIES = 5000;
/** A longer one is a bulk write, which does not come again. */
const KEPT_CHARS = 8000;
const ON_ROWS = /^\s*(?:select|insert|update|delete|with)\b/i;

/** As much of PGlite as Drizzle uses. */
export type Connection = Pick<PGlite, "query" | "transaction" | "close">;
type Messages = Awaited<ReturnType<PGlite["execProtocolStream"]>>;

/**
 * PGlite parses, describes and plans a statement each time that it runs one, and holds the event loop meanwhile.
 * That is most of the cost of a short query, and a run makes five hundred. These queries do it once for each text.
 */
export function withPreparedStatements(client: PGlite): Connection {
  const prepared = new Map<string, { name: string; description: Messages }>();

  /** One at a time: given several, PGlite would run the rest on a Postgres that has aborted. */
  async function send(...messages: Uint8Array[]): Promise<Messages> {
    const answers: Messages[] = [];
    try {
      for (const message of messages) answers.push(await client.execProtocolStream(message));
    } finally {
      answers.push(await client.execProtocolStream(serialize.sync()));
    }
    return answers.flat();
  }

  async function forgetAll(): Promise<void> {
    if (prepared.size > 0)
      await send(...[...prepared.values()].map(({ name }) => serialize.close({ type: "S", name })));
    prepared.clear();
  }

  let count = 0;
  async function prepare(text: string) {
    if (prepared.size >= KEPT) await forgetAll();
    const name = `statement${count}`;
    const description = await send(serialize.parse({ name, text }), serialize.describe({ type: "S", name }));
    prepared.set(text, { name, description });
    return { name, description };
  }

  async function run<Row>(text: string, params: unknown[], options?: QueryOptions): Promise<Results<Row>> {
    if (++count % KEPT_FOR_QUERIES === 0) await forgetAll();
    const { name, description } = prepared.get(text) ?? (await prepare(text));
    const types = parse.parseDescribeStatementResults(description);
    const values = params.map((value, index) =>
      value === null || value === undefined ? null : (client.serializers[types[index] ?? 0] ?? String)(value),
    );
    const answer = await send(serialize.bind({ statement: name, values }), serialize.execute());
    return parse.parseResults([...description, ...answer], client.parsers, options)[0] as Results<Row>;
  }

  const queryOn =
    (plain: PGlite | Transaction): Connection["query"] =>
    async (text, params = [], options) => {
      const isOnRows = ON_ROWS.test(text);
      if (isOnRows && text.length <= KEPT_CHARS && !plain.closed)
        return client.runExclusive(() => run(text, params, options));
      // It may change the tables under the others.
      if (!isOnRows) await client.runExclusive(forgetAll);
      return plain.query(text, params, options);
    };

  // There is one session, so a query must not land inside someone else's transaction.
  const turns = new Mutex();
  return {
    query: (...request) => turns.runExclusive(() => queryOn(client)(...request)),
    transaction: (work) =>
      turns.runExclusive(() => client.transaction((open) => work({ ...open, query: queryOn(open) }))),
    close: () => turns.runExclusive(() => client.close()),
  };
}
