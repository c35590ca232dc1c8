import { MessageCircleQuestion, Play } from "lucide-react";
import { api } from "@/components/api";
import { personName, sentenceCase } from "@/components/format";
import { useAction, useLiveList } from "@/components/hooks/use-api";
import { useRepo } from "@/components/hooks/use-repo";
import { useUrlState } from "@/components/hooks/use-url-state";
import { Card } from "@/components/inbox/card";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Facts } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { Ago } from "@/components/ui/time";
import type { CallView } from "@/lib/views/calls";
import type { CheckpointView } from "@/lib/views/catalog";

export function Checkpoints() {
  const { repo } = useRepo();
  const list = useLiveList<CheckpointView>("/checkpoints", { repo });
  return (
    <Loaded what="The checkpoints" from={list}>
      {(checkpoints) =>
        checkpoints.length === 0 ? (
          <Empty icon={MessageCircleQuestion} title="No script has asked anything">
            A script can stop with a question and its choices. Once a person has chosen, it is run again with the
            choice.
          </Empty>
        ) : (
          <div className="max-w-3xl space-y-4">
            {checkpoints.map((checkpoint) =>
              checkpoint.status === "open" ? (
                <Card key={checkpoint.id} id={checkpoint.id} onAnswered={list.mutate} />
              ) : (
                <Decided key={checkpoint.id} checkpoint={checkpoint} reload={list.mutate} />
              ),
            )}
            {list.loadMore && <Button onClick={list.loadMore}>Show older checkpoints</Button>}
          </div>
        )
      }
    </Loaded>
  );
}

function Decided({ checkpoint, reload }: { checkpoint: CheckpointView; reload(): Promise<unknown> }) {
  const { id, question, status, answer, decidedBy, decidedAt, callId, resumedCallId } = checkpoint;
  const { canWrite } = useRepo();
  const { set } = useUrlState("call");
  const { act, isPending } = useAction();
  const send = <Answer,>(action: string) => api<Answer>(`/checkpoints/${id}/${action}`, "POST", {}).finally(reload);
  const resume = async () => set({ call: (await send<CallView>("resume")).id });
  return (
    <article aria-label={question} className="card divide-y">
      <div className="space-y-3 p-4">
        <div className="flex gap-2.5">
          <h2 className="wrap-anywhere mr-auto whitespace-pre-line font-semibold">{question}</h2>
          <Badge tone={status === "approved" ? "blue" : status === "resumed" ? "green" : "gray"}>
            {status === "approved" ? "Ready to resume" : sentenceCase(status)}
          </Badge>
        </div>
        <Facts
          facts={[
            [status === "rejected" ? "Reason" : "Choice", answer],
            ["Decided by", decidedBy && personName(decidedBy)],
            ["When", decidedAt && <Ago key="at" at={decidedAt} />],
          ]}
        />
      </div>
      <div className="flex flex-wrap gap-2 px-4 py-3">
        {status === "approved" && canWrite && (
          <>
            <Button variant="primary" disabled={isPending} onClick={() => act(resume)}>
              <Play /> Resume
            </Button>
            <Button disabled={isPending} onClick={() => act(() => send("reject"))}>
              Reject
            </Button>
          </>
        )}
        {resumedCallId && <Button onClick={() => set({ call: resumedCallId })}>The receipt</Button>}
        <Button variant="ghost" onClick={() => set({ call: callId })}>
          The call that asked
        </Button>
      </div>
    </article>
  );
}
