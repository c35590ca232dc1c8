import { CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { ToneIcon } from "@/components/ui/badge";
import type { Finding } from "@/lib/catalog/doctor/entries";

const SEVERITIES = {
  error: { icon: CircleX, tone: "red", label: "Error" },
  warning: { icon: TriangleAlert, tone: "amber", label: "Warning" },
} as const;

type Props<Item> = { label: string; findings: Item[]; children?(finding: Item): ReactNode };

/** Each with its fix. `children` gives what can be done about one. */
export function Findings<Item extends Finding>({ label, findings, children }: Props<Item>) {
  if (findings.length === 0) return null;
  return (
    <ul aria-label={label} className="card divide-y">
      {findings.map((finding) => (
        <li key={finding.id} className="flex flex-wrap gap-x-4 gap-y-2 px-4 py-3">
          <div className="flex min-w-0 flex-1 basis-72 gap-2.5">
            <ToneIcon {...SEVERITIES[finding.severity]} className="mt-0.5" />
            <div className="wrap-anywhere min-w-0 space-y-0.5">
              <p className="font-medium">
                {finding.subject} <span className="font-mono font-normal text-muted text-xs">{finding.where}</span>
              </p>
              <p className="whitespace-pre-line">{withCode(finding.message)}</p>
              <p className="text-muted">{withCode(finding.fix)}</p>
            </div>
          </div>
          {children?.(finding)}
        </li>
      ))}
    </ul>
  );
}

/** Findings are written for the terminal too, and mark commands with backticks. They are not Markdown. */
function withCode(text: string): ReactNode {
  return text.split(/`([^`]+)`/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one text never move
      <code key={index} className="font-mono text-xs">
        {part}
      </code>
    ),
  );
}
