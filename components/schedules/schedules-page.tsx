"use client";

import { CalendarClock, Plus } from "lucide-react";
import { useState } from "react";
import { withQuery } from "@/components/api";
import { useApi } from "@/components/hooks/use-api";
import { useMe } from "@/components/hooks/use-me";
import { useRepo } from "@/components/hooks/use-repo";
import { useUrlState } from "@/components/hooks/use-url-state";
import { Button } from "@/components/ui/button";
import { RepoSelect } from "@/components/ui/filters";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import type { List } from "@/lib/views/list";
import type { ScheduleView } from "@/lib/views/schedules";
import { History } from "./history";
import { ScheduleCard } from "./schedule-card";
import { ScheduleDialog } from "./schedule-dialog";

export function SchedulesPage() {
  const { isOperator } = useMe();
  const { repos, repo } = useRepo();
  const { values, set } = useUrlState("repo", "history");
  const loaded = useApi<List<ScheduleView>>(repo ? withQuery("/schedules", { repo }) : null, {
    // A new function on each render, so that SWR sets its timer afresh as soon as a firing begins.
    refreshInterval: (list) => (list?.items.some(({ latest }) => latest && !latest.endedAt) ? 1000 : 15_000),
    dedupingInterval: 500,
  });
  const [editing, setEditing] = useState<{ schedule?: ScheduleView } | null>(null);
  const reload = () => loaded.mutate();
  return (
    <>
      <PageHeader title="Schedules">
        <RepoSelect repos={repos} value={repo} onChange={(chosen) => set({ repo: chosen })} />
        {isOperator && repo && (
          <Button variant="primary" onClick={() => setEditing({})}>
            <Plus /> Add a schedule
          </Button>
        )}
      </PageHeader>
      {repo ? (
        <Loaded what="The schedules" from={loaded}>
          {({ items }) => (
            <div className="max-w-4xl space-y-4 p-4 md:p-6">
              {items.map((schedule) => (
                <ScheduleCard
                  key={schedule.name}
                  {...{ schedule, reload }}
                  onEdit={() => setEditing({ schedule })}
                  onHistory={() => set({ history: schedule.name })}
                />
              ))}
              {editing && (
                <ScheduleDialog
                  {...{ ...editing, repo, reload }}
                  taken={items.map(({ name }) => name)}
                  onClose={() => setEditing(null)}
                />
              )}
            </div>
          )}
        </Loaded>
      ) : (
        <Empty icon={CalendarClock} title="You have no repository here" />
      )}
      {values.history && <History repo={repo} name={values.history} onClose={() => set({ history: "" })} />}
    </>
  );
}
