import { MessageCircleQuestion } from "lucide-react";
import { withQuery } from "@/components/api";
import { duration, personName } from "@/components/format";
import { ButtonLink } from "@/components/ui/button";
import { Json, Output } from "@/components/ui/output";
import { Callout, Facts, Section } from "@/components/ui/page";
import type { CallView } from "@/lib/views/calls";

/** What one of the team's tools leaves. An MCP tool has only the output. */
type Ran = { output: string; exitCode?: number | null; commit?: string; checkpoint?: string };

const ranOf = ({ tool, result }: CallView) => (tool.startsWith("team__") ? (result as Ran | null) : null);
const moment = (at: string | null) => at && new Date(at).toLocaleString();

export function Receipt({ call }: { call: CallView }) {
  const { repo, principal, trust, status, decision, decidedBy, startedAt, endedAt, result, isHidden } = call;
  const ran = ranOf(call);
  const decider = decidedBy
    ? `${personName(decidedBy)}, ${moment(call.decidedAt)}`
    : decision !== "park" && "The policy";
  const verdict = status === "rejected" ? "Rejected by" : status === "denied" ? "Denied by" : "Approved by";
  const question = withQuery("/tools", { tab: "checkpoints", repo });
  return (
    <div className="space-y-4">
      {ran?.checkpoint && (
        <Callout
          tone="amber"
          icon={MessageCircleQuestion}
          title="The script stopped to ask a question"
          action={<ButtonLink href={question}>See the checkpoint</ButtonLink>}
        />
      )}
      <Facts
        facts={[
          ["Does", call.summary],
          ["Asked by", `${personName(principal)}, as ${trust}, ${moment(call.createdAt)}`],
          [verdict, decider],
          ["Reason", call.reason],
          ["Started", moment(startedAt)],
          ["Took", startedAt && endedAt && duration(Date.parse(endedAt) - Date.parse(startedAt))],
          ["Exit code", ran?.exitCode?.toString()],
          ["Commit", ran?.commit && <span className="font-mono text-xs">{ran.commit.slice(0, 12)}</span>],
          ["Arguments", isHidden ? "Private to the person who asked" : <Json key="args" value={call.args} />],
          ["Result", !ran && result !== null && <Json key="result" value={result} />],
        ]}
      />
      {ran && (
        <Section title="Output">
          {ran.output ? (
            <Output className="rounded-md border">{ran.output}</Output>
          ) : (
            <p className="text-muted">None.</p>
          )}
        </Section>
      )}
    </div>
  );
}
