"use client";

import { useApi } from "@/components/hooks/use-api";
import { useMe } from "@/components/hooks/use-me";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import type { Report } from "@/lib/backtest/report";
import { comparisonOf, rowsOf } from "@/lib/backtest/wording";
import type { List } from "@/lib/views/list";

export function Backtests() {
  const { isOperator } = useMe();
  const loaded = useApi<List<Report>>(isOperator ? "/backtests" : null);
  if (!isOperator) return null;
  return (
    <div className="px-4 pb-6 md:px-6">
      <Section title="Backtests" about="The line, given a repository's past fixes and graded with their hidden tests.">
        <Loaded what="The backtests" from={loaded}>
          {({ items }) =>
            items.length === 0 ? (
              <p className="card p-4 text-muted">
                None yet. Run <code className="font-mono text-xs">foreman backtest &lt;folder&gt;</code> on a clone of
                your repository.
              </p>
            ) : (
              <div className="grid items-start gap-4 xl:grid-cols-2">
                {items.map((report) => (
                  <Backtest key={report.id} report={report} />
                ))}
              </div>
            )
          }
        </Loaded>
      </Section>
    </div>
  );
}

function Backtest({ report }: { report: Report }) {
  const comparison = comparisonOf(report);
  return (
    <article className="card min-w-0 space-y-3 p-4">
      <h3 className="wrap-anywhere font-medium">
        {report.repository} <span className="font-normal text-muted text-xs">{report.updatedAt.slice(0, 10)}</span>
      </h3>
      <table className="w-full table-fixed text-left tabular-nums">
        <thead>
          <tr className="text-muted text-xs">
            <th className="pb-1 font-normal">Models</th>
            {report.lineUps.map(({ name }) => (
              <th key={name} className="wrap-anywhere pb-1 pl-2 font-mono font-normal">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rowsOf(report).map(([measure, ...values]) => (
            <tr key={measure} className="border-t">
              <th scope="row" className="py-1.5 font-normal text-muted">
                {measure}
              </th>
              {report.lineUps.map(({ name }, index) => (
                <td key={name} className="py-1.5 pl-2">
                  {values[index]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {comparison && <p className="text-muted">{comparison}</p>}
      <details>
        <summary className="cursor-pointer text-muted">Each attempt</summary>
        <ul className="mt-2 space-y-1.5">
          {report.results.map(({ task, lineUp, title, isSolved, isDelivered, passes, reason }) => (
            <li key={task + lineUp} className="wrap-anywhere">
              {title}
              <span className="block text-muted text-xs">
                {lineUp}:{" "}
                {isSolved
                  ? "solved"
                  : !isDelivered
                    ? reason
                    : passes === null
                      ? "a draft"
                      : "a draft that fails the hidden tests"}
              </span>
            </li>
          ))}
        </ul>
      </details>
    </article>
  );
}
