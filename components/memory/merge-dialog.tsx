import { diff3Merge } from "node-diff3";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Output } from "@/components/ui/output";
import { Section } from "@/components/ui/page";
import { Segments } from "@/components/ui/tabs";
import { TextDiff } from "./text-diff";

const CHOICES: [string, string][] = [
  ["both", "Keep both"],
  ["theirs", "Theirs"],
  ["mine", "Yours"],
];

interface Props {
  name: string;
  base: string;
  mine: string;
  theirs: string;
  onSave(merged: string): void;
  onClose(): void;
}

/** Changes to different lines are combined. Where both changed the same ones, both are kept until the person chooses. */
export function MergeDialog({ name, base, mine, theirs, onSave, onClose }: Props) {
  const [choices, setChoices] = useState<Record<number, string>>({});
  const regions = diff3Merge(mine.split("\n"), base.split("\n"), theirs.split("\n"));
  const conflicts = regions.flatMap(({ conflict }) => conflict ?? []);
  const merged = regions
    .flatMap(({ ok, conflict }) => {
      if (!conflict) return ok;
      const choice = choices[conflict.oIndex];
      return [...(choice === "mine" ? [] : conflict.b), ...(choice === "theirs" ? [] : conflict.a)];
    })
    .join("\n");
  const about =
    conflicts.length > 0
      ? "You both changed the same lines. Choose what stays."
      : "You changed different lines, so both changes fit.";
  return (
    <Dialog asPanel title="Someone else saved first" about={about} onClose={onClose}>
      <div className="space-y-5">
        {conflicts.map(({ oIndex, a, b, bIndex }) => (
          <Section
            key={oIndex}
            title={`Line ${bIndex + 1}`}
            action={
              <Segments
                label="What stays"
                options={CHOICES}
                value={choices[oIndex] ?? "both"}
                onChange={(choice) => setChoices({ ...choices, [oIndex]: choice })}
              />
            }
          >
            <div className="grid gap-2 sm:grid-cols-2">
              <Side title="Theirs" lines={b} />
              <Side title="Yours" lines={a} />
            </div>
          </Section>
        ))}
        <Section title="What they saved">
          <TextDiff name={name} from={base} to={theirs} />
        </Section>
        <Section title="What you will save on top of it">
          <TextDiff name={name} from={theirs} to={merged} />
        </Section>
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Keep editing</Button>
          <Button variant="primary" onClick={() => onSave(merged)}>
            Save the merge
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

function Side({ title, lines }: { title: string; lines: string[] }) {
  return (
    <div className="card flex min-w-0 flex-col divide-y overflow-hidden">
      <h3 className="px-3 py-1.5 font-medium">{title}</h3>
      <Output className="grow">{lines.length > 0 ? lines.join("\n") : "(removed)"}</Output>
    </div>
  );
}
