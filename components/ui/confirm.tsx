import { useState } from "react";
import { useAction } from "@/components/hooks/use-api";
import { Button } from "./button";
import { Dialog } from "./dialog";

interface Props {
  label: string;
  question: string;
  /** What will happen. */
  children: string;
  onConfirm(): Promise<unknown>;
}

/** A button for something that cannot be undone. */
export function ConfirmButton({ label, question, children, onConfirm }: Props) {
  const [isAsking, setAsking] = useState(false);
  const { act, isPending } = useAction();
  const close = () => setAsking(false);
  return (
    <>
      <Button variant="danger" onClick={() => setAsking(true)}>
        {label}
      </Button>
      {isAsking && (
        <Dialog title={question} about={children} onClose={close}>
          <div className="flex justify-end gap-2">
            <Button onClick={close}>Cancel</Button>
            <Button variant="danger" disabled={isPending} onClick={() => act(onConfirm).then(close)}>
              {label}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
