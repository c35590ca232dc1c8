import { Card } from "@/components/inbox/card";
import { Callout } from "@/components/ui/page";
import { RUN_STATUS } from "@/components/vocabulary";
import type { RunDetail } from "@/lib/views/run";

/** What the run is waiting for a person to decide, or else where it stands. */
export function Standing({ run, refresh }: { run: RunDetail; refresh(): unknown }) {
  const waiting = [...run.holds, ...run.calls].filter(({ status }) => ["open", "pending", "held"].includes(status));
  if (waiting.length > 0) return waiting.map(({ id }) => <Card key={id} id={id} isInline onAnswered={refresh} />);
  const { tone, icon } = RUN_STATUS[run.status];
  return (
    run.reason && (
      <Callout tone={tone} icon={icon}>
        <p className="whitespace-pre-line">{run.reason}</p>
      </Callout>
    )
  );
}
