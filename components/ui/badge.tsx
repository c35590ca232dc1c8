import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Term, Tone } from "@/components/vocabulary";

export function Badge({ tone = "gray", title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span
      data-tone={tone}
      title={title}
      className="inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded-md bg-tone/10 px-1.5 font-medium text-tone text-xs [&>svg]:size-3"
    >
      {children}
    </span>
  );
}

type IconProps = { icon: LucideIcon; tone: Tone; label?: string; className?: string };

export function ToneIcon({ icon: Icon, tone, label, className }: IconProps) {
  const named = label ? { role: "img", "aria-label": label } : {};
  const spin = Icon === LoaderCircle && "motion-safe:animate-spin";
  return <Icon data-tone={tone} className={clsx("text-tone", spin, className)} {...named} />;
}

export function TermBadge({ term: { label, tone, icon, meaning } }: { term: Term }) {
  return (
    <Badge tone={tone} title={meaning}>
      <ToneIcon icon={icon} tone={tone} />
      {label}
    </Badge>
  );
}
