import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "@/components/vocabulary";
import { ToneIcon } from "./badge";

/** Give it a `title`, or a `trail` when the page has its heading further down. */
export function PageHeader({ title, trail, children }: { title?: string; trail?: ReactNode; children?: ReactNode }) {
  return (
    <header className="flex min-h-12 flex-wrap items-center gap-2 border-b px-4 py-2 md:px-6">
      <div className="mr-auto flex min-w-0 items-center gap-1.5">
        {trail ?? <h1 className="font-semibold text-base">{title}</h1>}
      </div>
      {children}
    </header>
  );
}

export function Toolbar({ children }: { children: ReactNode }) {
  return <div className="flex flex-wrap items-center gap-2 border-b px-4 py-2 md:px-6">{children}</div>;
}

type SectionProps = { title: string; about?: ReactNode; action?: ReactNode; children?: ReactNode };

export function Section({ title, about, action, children }: SectionProps) {
  return (
    <section aria-label={title} className="min-w-0 space-y-2.5">
      <div className="flex items-end justify-between gap-4">
        <div>
          <h2 className="font-semibold">{title}</h2>
          {about && <p className="mt-0.5 max-w-2xl text-muted">{about}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}

type CalloutProps = { tone: Tone; icon: LucideIcon; title?: string; action?: ReactNode; children?: ReactNode };

export function Callout({ tone, icon, title, action, children }: CalloutProps) {
  return (
    <div data-tone={tone} className="flex flex-wrap gap-x-4 gap-y-2 rounded-lg border border-tone/25 bg-tone/5 p-3">
      <div className="flex min-w-0 flex-1 basis-72 gap-2.5">
        <ToneIcon icon={icon} tone={tone} className="mt-0.5" />
        <div className="wrap-anywhere min-w-0 flex-1 space-y-1">
          {title && <p className="font-medium">{title}</p>}
          {children}
        </div>
      </div>
      {action && <div className="flex flex-wrap items-start gap-2">{action}</div>}
    </div>
  );
}

export function Facts({ facts }: { facts: [name: string, value: ReactNode][] }) {
  return (
    <dl className="grid grid-cols-[6rem_minmax(0,1fr)] gap-x-3 gap-y-2">
      {facts.map(([name, value]) =>
        value ? (
          <div key={name} className="contents">
            <dt className="text-muted">{name}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}
