import { CloudOff, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button";

type EmptyProps = { icon: LucideIcon; title: string; action?: ReactNode; children?: ReactNode };

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="mx-auto flex max-w-md flex-col items-center px-6 py-16 text-center">
      <span className="mb-4 grid size-10 place-items-center rounded-xl border bg-raised text-muted">
        <Icon className="size-5" />
      </span>
      <p className="font-medium text-base">{title}</p>
      {children && <p className="wrap-anywhere mt-1 text-muted">{children}</p>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

export function Failed({ what, error, retry }: { what: string; error: Error; retry(): unknown }) {
  return (
    <div role="alert">
      <Empty
        icon={TriangleAlert}
        title={`${what} could not be loaded`}
        action={<Button onClick={() => retry()}>Try again</Button>}
      >
        {error.message}
      </Empty>
    </div>
  );
}

const SKELETON_WIDTHS = [62, 44, 71, 38, 55];

export function Loading({ what }: { what: string }) {
  return (
    <div role="status" aria-label={`${what}: loading`} className="space-y-5 p-6 motion-safe:animate-pulse">
      {SKELETON_WIDTHS.map((width) => (
        <div key={width} className="h-3.5 rounded bg-pressed/70" style={{ width: `${width}%` }} />
      ))}
    </div>
  );
}

interface LoadedProps<Data> {
  what: string;
  from: { data: Data | undefined; error?: Error; mutate(): unknown };
  children(data: Data): ReactNode;
}

/** The loading and failed states of a view. What was loaded stays in sight when a refresh fails, and says so. */
export function Loaded<Data>({ what, from: { data, error, mutate }, children }: LoadedProps<Data>) {
  if (data === undefined) return error ? <Failed what={what} error={error} retry={mutate} /> : <Loading what={what} />;
  return (
    <>
      {error && (
        <p role="alert" className="flex items-center gap-2 border-b bg-red/8 px-4 py-1.5 text-red md:px-6">
          <CloudOff /> This may be out of date. {error.message}
        </p>
      )}
      {children(data)}
    </>
  );
}
