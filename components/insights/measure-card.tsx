import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import type { Insights } from "@/lib/views/insights";

export interface Measure {
  key: keyof Insights["totals"];
  title: string;
  /** What the figure is made from. */
  basis: string;
  format(value: number): string;
  max?: number;
}

const AXIS = { tickLine: false, axisLine: false, tick: { fill: "var(--color-muted)", fontSize: 11 } };
const DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const dayName = (date: unknown) => DAY.format(new Date(String(date)));

export function MeasureCard({ measure, insights }: { measure: Measure; insights: Insights }) {
  const { key, title, basis, format, max } = measure;
  const total = insights.totals[key];
  return (
    <section aria-label={title} className="card flex min-w-0 flex-col p-4">
      <h2 className="font-medium text-muted">{title}</h2>
      <p className="mt-1 font-semibold text-2xl tabular-nums tracking-tight">{total === null ? "–" : format(total)}</p>
      <p className="mb-auto pb-3 text-muted text-xs/5">{basis}</p>
      {total === null ? (
        <p className="grid h-40 place-items-center rounded-md bg-raised text-muted">Nothing to measure yet</p>
      ) : (
        <BarChart
          responsive
          data={insights.series}
          title={`${title} over time`}
          className="h-40 w-full"
          margin={{ top: 6 }}
        >
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis dataKey="date" tickFormatter={dayName} minTickGap={32} height={22} {...AXIS} />
          <YAxis width={52} tickCount={3} domain={[0, max ?? "auto"]} tickFormatter={format} {...AXIS} />
          <Tooltip
            isAnimationActive={false}
            cursor={{ fill: "var(--color-raised)" }}
            content={({ payload: [point], label }) =>
              point && (
                <p role="status" className="floating px-2 py-1 text-xs">
                  <span className="text-muted">{dayName(label)}</span> {format(Number(point.value))}
                </p>
              )
            }
          />
          <Bar
            dataKey={key}
            fill="var(--color-blue)"
            fillOpacity={0.75}
            radius={[2, 2, 0, 0]}
            maxBarSize={24}
            // A stub tells a zero from a day with nothing to measure.
            minPointSize={(_, index) => (insights.series[index]?.[key] === 0 ? 2 : 0)}
            isAnimationActive={false}
          />
        </BarChart>
      )}
    </section>
  );
}
