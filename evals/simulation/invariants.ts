import { MAY_HAVE_DELIVERED } from "@/lib/engine/runs/too-late";
import { DRAFT } from "./world";

const rowsOf = (table, columns) =>
  `(select coalesce(json_agg(row), '[]') from (select ${columns} from ${table}) row) as ${table}`;

const STATE = `select ${rowsOf("runs", "status, cause, reason, lease, ended_at")},
  ${rowsOf("calls", "id, tool, status, tries")}, ${rowsOf("waits", "id, kind, status")},
  (select count(*)::int from outages where ended_at is null) as outages,
  (select count(*)::int from directions where position >
    (select coalesce(max(heard_through), 0) from stages where status = 'done')) as unheard`;

export const stateOf = async (scheduler) => (await scheduler.sql(STATE)).rows[0];

const broken = (rules) => Object.keys(rules).filter((fault) => rules[fault]);

/** Whenever nothing is at work. */
export function faultsAtRest({ runs: [run], calls: [call], waits }) {
  const isAsking = waits.some(({ status }) => status === "open");
  const isWaiting = run?.status === "parked" || run?.status === "waiting";
  const isCallOpen = waits.some(({ id, status }) => id === call?.id && status === "open");
  return broken({
    "Stuck: the run waits, and nobody is being asked anything.": isWaiting && !isAsking,
    "The run has ended, and still asks something.": run && !isWaiting && isAsking,
    "The run is not at work, and has a lease or no cause.": run && (run.lease || !run.cause),
    "A call and its wait disagree.": call && ["pending", "held"].includes(call.status) !== isCallOpen,
  });
}

/** `accepted` is what people were told had been done, in order. `landed` is what the outside world really got. */
export function faultsInTheEnd({ runs: [run], calls: [call], unheard }, { scene, landed }, accepted) {
  const was = (...verbs) => accepted.filter(({ verb }) => verbs.includes(verb));
  const hasLanded = landed.length > 0;
  const lastWord = was("stop", "resume", "steer").at(-1);
  const winners = was("approve", "reject").map(({ seen }) => seen);
  const isDelivered = run?.status === "delivered";
  return broken({
    "Doubled: a write was made twice.": landed.length > 1,
    "Lost: the receipt says that a write was made, and it was not.": call?.status === "succeeded" && !hasLanded,
    "Lost: the run says that it delivered, and there is no draft.": isDelivered && !landed.includes(DRAFT),
    "A write was made, and its receipt denies it.":
      hasLanded && ["rejected", "expired", "denied"].includes(call?.status),
    "Lost: a draft was opened, and the run says nothing of it.":
      landed.includes(DRAFT) && !isDelivered && !run.reason.includes(MAY_HAVE_DELIVERED),
    "A rejection was accepted, and the call ran.": scene !== "line" && was("reject").length > 0 && hasLanded,
    "Two answers to one wait were both accepted.":
      was("resume", "steer", "hold").length === 0 && new Set(winners).size < winners.length,
    "Lost: an approved call never ran.":
      scene !== "line" && was("approve").length > 0 && was("reject", "stop", "hold").length === 0 && !hasLanded,
    "A stop that came before delivery did not win.":
      lastWord?.verb === "stop" && !lastWord.wasDraftTried && isDelivered,
    "A stop was too late, and nobody was told.":
      lastWord?.verb === "stop" && isDelivered && !/stop came too late/.test(run.reason),
    "Lost: a direction was neither heard nor reported.":
      isDelivered && unheard > 0 && !/message .* too late/.test(run.reason),
    "A direction that came before delivery was not heard.":
      isDelivered && unheard > 0 && was("steer").every(({ wasDraftTried }) => !wasDraftTried),
    "The run failed, though nothing was wrong with it.": run?.status === "failed",
  });
}
