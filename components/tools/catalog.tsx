import { SearchX, TriangleAlert } from "lucide-react";
import { withQuery } from "@/components/api";
import { useApi } from "@/components/hooks/use-api";
import { useRowKeys } from "@/components/hooks/use-commands";
import { useRepo } from "@/components/hooks/use-repo";
import { useUrlState } from "@/components/hooks/use-url-state";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Filter, SearchBox } from "@/components/ui/filters";
import { Callout, Section } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { familyLabel } from "@/components/vocabulary";
import type { ToolsView, ToolView } from "@/lib/views/tools";
import { Example } from "./example";
import { ToolPanel } from "./tool-panel";

const ORIGINS: Record<ToolView["origin"], string> = {
  team: "The team's",
  connection: "From connections",
  "built-in": "Built in",
};

export function Catalog() {
  const { repo } = useRepo();
  return (
    <Loaded what="The catalog" from={useApi<ToolsView>(withQuery("/tools", { repo }))}>
      {(view) => <Listing {...view} />}
    </Loaded>
  );
}

function Listing({ items, catalog }: ToolsView) {
  const { values, set, clear, isSet } = useUrlState("q", "family");
  const open = useUrlState("tool");
  useRowKeys();

  const families = [...new Set(items.map(({ family }) => family))].sort();
  const words = values.q.toLowerCase().split(/\s+/);
  const matching = items.filter(
    ({ name, family, description }) =>
      (!values.family || values.family.split(",").includes(family)) &&
      words.every((word) => `${name} ${family} ${description}`.toLowerCase().includes(word)),
  );
  const byOrigin = Map.groupBy(matching, ({ origin }): string => origin);
  const opened = items.find(({ name }) => name === open.values.tool);
  return (
    <div className="max-w-5xl space-y-5">
      {catalog.error && (
        <Callout tone="red" icon={TriangleAlert} title="The catalog is broken, so the last good one is in use">
          <p className="whitespace-pre-line">{catalog.error}</p>
        </Callout>
      )}
      <div className="flex flex-wrap gap-2">
        <SearchBox label="Search tools" value={values.q} onChange={(q) => set({ q })} />
        <Filter
          label="Family"
          options={families.map((value) => ({ value, label: familyLabel(value) }))}
          value={values.family}
          onChange={(family) => set({ family })}
        />
      </div>
      {!isSet && !catalog.error && !byOrigin.has("team") && (
        <Example of="catalog" title="The team has no tools of its own yet" command="foreman tools init">
          Scripts, skills and MCP tools go in .foreman/tools.toml, which Foreman reads from the default branch only.
        </Example>
      )}
      {matching.length === 0 && (
        <Empty icon={SearchX} title="No tools match" action={<Button onClick={clear}>Clear the filters</Button>} />
      )}
      {Object.entries(ORIGINS)
        .filter(([origin]) => byOrigin.has(origin))
        .map(([origin, title]) => (
          <Section key={origin} title={title}>
            <ul className="card divide-y overflow-hidden">
              {byOrigin.get(origin)?.map((tool) => (
                <Row key={tool.name} tool={tool} onOpen={() => open.set({ tool: tool.name })} />
              ))}
            </ul>
          </Section>
        ))}
      {opened && <ToolPanel key={opened.name} tool={opened} onClose={open.clear} />}
    </div>
  );
}

function Row({ tool, onOpen }: { tool: ToolView; onOpen(): void }) {
  return (
    <li>
      <button
        type="button"
        data-row
        onClick={onOpen}
        className="row grid w-full grid-cols-[minmax(0,1fr)_auto] items-center gap-x-3 px-4! py-2 lg:grid-cols-[16rem_minmax(0,1fr)_auto]"
      >
        <span className="truncate font-mono text-xs/5">{tool.name}</span>
        <span className="truncate text-muted max-lg:order-last max-lg:col-span-2">{tool.description}</span>
        <span className="flex gap-1.5">
          {tool.blockers.length > 0 && <Badge tone="red">Blocked</Badge>}
          {tool.family !== "tool" && <Badge>{familyLabel(tool.family)}</Badge>}
          {tool.kind === "write" && !tool.contract && <Badge tone="amber">Writes</Badge>}
        </span>
      </button>
    </li>
  );
}
