import { chatWith } from "@/e2e/support/conversations";
import { call, turn } from "@/e2e/support/stations";
import { median, within, withWiretap } from "./support";

/** No station may take 500 turns, so this is one conversation, of three long messages. */
const TURNS_EACH = 170;

const reading = (count) => Array.from({ length: count }, (_, offset) => turn(call("read_factory_brain", { offset })));

export const turns = () =>
  withWiretap(async (factory, exchanges) => {
    // Or turn 10 would be timed on code that is not yet compiled, and flatter turn 500.
    await chatWith(factory).send(factory.words("Warm up", reading(100)));
    exchanges.length = 0;
    const chat = chatWith(factory);
    for (let message = 0; message < 3; message++) await chat.send(factory.words("Read", reading(TURNS_EACH)));

    // From one reply to the next request, which is all Foreman's own time.
    const gaps = exchanges.slice(1).map(({ askedAt }, index) => askedAt - exchanges[index].answeredAt);
    const around = (count) => median(gaps.slice(count - 8, count + 7));
    return [within(2, "Time for turn 500, against turn 10", around(500), around(10))];
  });
