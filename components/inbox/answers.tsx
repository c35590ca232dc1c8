import { Check, Clock, X } from "lucide-react";
import { useState } from "react";
import { useSWRConfig } from "swr";
import { api } from "@/components/api";
import { useAction } from "@/components/hooks/use-api";
import { useCommands } from "@/components/hooks/use-commands";
import { Button, Keys, OptionButton } from "@/components/ui/button";
import { Field, submitOnEnter, submitting, Textarea } from "@/components/ui/fields";
import type { InboxCard } from "@/lib/views/inbox";
import { COUNT_PATH } from "./use-inbox-count";
import { isAsking, KINDS } from "./wording";

type Verb = "approve" | "reject" | "hold";
type Props = { card: InboxCard; hasKeys: boolean; reload(): Promise<unknown>; onAnswered?(): unknown };

export function Answers({ card, hasKeys, reload, onAnswered }: Props) {
  const kind = KINDS[card.kind];
  const { mutate } = useSWRConfig();
  const { act, isPending } = useAction();
  const [writing, setWriting] = useState<Verb | null>(null);

  async function send(verb: Verb, text?: string) {
    if (isPending) return;
    const done = { approve: isAsking(card) ? "Answered" : "Approved", reject: "Rejected", hold: "On hold" }[verb];
    const post = () => api(`/inbox/${card.id}/${verb}`, "POST", { text }).finally(reload);
    const wasTaken = await act(post, hasKeys ? `${done}: ${card.summary}` : undefined);
    void mutate(COUNT_PATH);
    if (wasTaken) onAnswered?.();
  }

  // A checkpoint takes one of its options and nothing else, so each of the first nine has its number for a key.
  const isChoice = card.kind === "checkpoint";
  const keyOf = (index: number) => (hasKeys && isChoice && index < 9 ? String(index + 1) : undefined);
  const approval = {
    label: kind.approve,
    keys: "a",
    icon: Check,
    run: () => (card.kind === "question" ? setWriting("approve") : send("approve")),
  };
  const choices = card.options.map((label, index) => ({
    label,
    keys: keyOf(index),
    run: () => send("approve", label),
  }));
  const actions = [
    ...(isChoice ? [] : [approval]),
    {
      label: kind.reject,
      keys: "r",
      icon: X,
      run: () => (card.kind === "suggestion" ? send("reject") : setWriting("reject")),
    },
    ...(card.status === "held" ? [] : [{ label: "Hold", keys: "h", icon: Clock, run: () => send("hold") }]),
  ];
  useCommands(hasKeys && !writing ? [...choices, ...actions].map((action) => ({ ...action, group: "This card" })) : []);

  if (writing) {
    const isAnswer = writing === "approve";
    return (
      <form onSubmit={submitting(({ text }) => send(writing, text))} className="space-y-2.5 px-4 py-3">
        <Field label={isAnswer ? "Your answer" : "Reason"} hint={!isAnswer && kind.ifRejected}>
          {(control) => (
            <Textarea
              {...control}
              name="text"
              autoFocus
              required={isAnswer}
              className="min-h-14"
              onKeyDown={(event) => (event.key === "Escape" ? setWriting(null) : submitOnEnter(event))}
            />
          )}
        </Field>
        <div className="flex gap-2">
          <Button type="submit" variant={isAnswer ? "primary" : "danger"} disabled={isPending}>
            {isAnswer ? kind.approve : kind.reject}
          </Button>
          <Button onClick={() => setWriting(null)}>Cancel</Button>
        </div>
      </form>
    );
  }
  return (
    <div className="sticky bottom-0 flex flex-wrap gap-2 rounded-b-lg bg-panel px-4 py-3">
      {choices.map(({ label, keys, run }) => (
        <OptionButton key={label} variant={isChoice ? "primary" : "plain"} disabled={isPending} onClick={run}>
          {label} {keys && <Keys keys={keys} />}
        </OptionButton>
      ))}
      {actions.map(({ label, keys, icon: Icon, run }) => (
        <Button key={keys} variant={keys === approval.keys ? "primary" : "plain"} disabled={isPending} onClick={run}>
          <Icon /> {label} {hasKeys && <Keys keys={keys} />}
        </Button>
      ))}
    </div>
  );
}
