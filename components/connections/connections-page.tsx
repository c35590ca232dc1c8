"use client";

import { Plug, Plus } from "lucide-react";
import { useState } from "react";
import { useApi } from "@/components/hooks/use-api";
import { useMe } from "@/components/hooks/use-me";
import { Button } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import type { ConnectionView } from "@/lib/views/connections";
import type { List } from "@/lib/views/list";
import { ConnectionCard } from "./connection-card";
import { ConnectionDialog } from "./connection-dialog";
import { Runtimes } from "./runtimes";

export function ConnectionsPage() {
  const { isOperator } = useMe();
  const loaded = useApi<List<ConnectionView>>("/connections");
  const [editing, setEditing] = useState<{ connection?: ConnectionView } | null>(null);
  const reload = () => loaded.mutate();
  return (
    <>
      <PageHeader title="Connections">
        {isOperator && (
          <Button variant="primary" onClick={() => setEditing({})}>
            <Plus /> Add a connection
          </Button>
        )}
      </PageHeader>
      <Loaded what="The connections" from={loaded}>
        {({ items }) => (
          <>
            {items.length === 0 ? (
              <Empty icon={Plug} title="No connections yet">
                A connection is an MCP server, such as your error tracker, whose tools Foreman may use. No model sees
                its token.
              </Empty>
            ) : (
              <div className="max-w-4xl space-y-4 p-4 md:p-6">
                {items.map((connection) => (
                  <ConnectionCard
                    key={connection.name}
                    {...{ connection, reload }}
                    onEdit={() => setEditing({ connection })}
                  />
                ))}
              </div>
            )}
            {editing && (
              <ConnectionDialog
                {...editing}
                taken={items.map(({ name }) => name)}
                reload={reload}
                onClose={() => setEditing(null)}
              />
            )}
          </>
        )}
      </Loaded>
      {isOperator && <Runtimes />}
    </>
  );
}
