import { ArrowUp, Square } from "lucide-react";
import type { Ref } from "react";
import { Button } from "./button";
import { submitOnEnter, submitting, Textarea } from "./fields";

interface Props {
  label: string;
  text: string;
  isBusy: boolean;
  autoFocus?: boolean;
  ref?: Ref<HTMLTextAreaElement>;
  onChange(text: string): void;
  onSend(): unknown;
  /** Takes the place of sending, while there is something to stop. */
  onStop?(): unknown;
}

export function MessageBox({ label, text, isBusy, onChange, onSend, onStop, ...input }: Props) {
  const canSend = text.trim() !== "" && !isBusy;
  const look = { variant: "primary", square: true, className: "absolute right-1.5 bottom-1.5" } as const;
  return (
    <form onSubmit={submitting(() => canSend && onSend())} className="relative">
      <Textarea
        {...input}
        rows={1}
        aria-label={label}
        placeholder={`${label}…`}
        className="resize-none rounded-lg py-2.5! pr-12 pl-3 shadow-xs"
        value={text}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={(event) => (event.key === "Escape" ? event.currentTarget.blur() : submitOnEnter(event))}
      />
      {onStop ? (
        <Button key="stop" {...look} aria-label="Stop the reply" onClick={onStop}>
          <Square />
        </Button>
      ) : (
        <Button {...look} type="submit" aria-label="Send" disabled={!canSend}>
          <ArrowUp />
        </Button>
      )}
    </form>
  );
}
