import { Button } from "@/components/ui/button";
import { Markdown } from "@/components/ui/markdown";
import { Callout } from "@/components/ui/page";
import { RUN_STATUS } from "@/components/vocabulary";
import type { Hold } from "@/db/schema";
import type { RunDetail } from "@/lib/views/run";
import type { Controls } from "./controls";

const HOLDS: Record<Hold["kind"], { title: string; release?: string }> = {
  question: { title: "It needs answers before work can start" },
  plan: { title: "The plan is waiting for approval", release: "Approve the plan" },
  budget: { title: "Its budget ran out", release: "Grant another budget" },
  security: { title: "Held as a security report: going on will post in public", release: "Go on in public" },
};

/** Where the run stands, and the one thing that a person can do about it. */
export function Standing({ run, controls }: { run: RunDetail; controls: Controls }) {
  const { tone, icon } = RUN_STATUS[run.status];
  const hold = run.holds.find(({ status }) => status === "open");
  if (!hold) {
    return run.reason ? (
      <Callout tone={tone} icon={icon}>
        <p className="whitespace-pre-line">{run.reason}</p>
      </Callout>
    ) : null;
  }
  const { title, release } = HOLDS[hold.kind];
  const action =
    release &&
    (controls.canResume ? (
      <Button variant="primary" disabled={controls.isPending} onClick={() => controls.resume()}>
        {release}
      </Button>
    ) : (
      <p className="text-muted">Someone with write permission decides.</p>
    ));
  return (
    <Callout tone={tone} icon={icon} title={title} action={action}>
      <Markdown>{hold.prompt}</Markdown>
    </Callout>
  );
}
