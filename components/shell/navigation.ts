import {
  BookOpen,
  CalendarClock,
  ChartNoAxesColumn,
  Inbox,
  type LucideIcon,
  MessagesSquare,
  Plug,
  Scale,
  Settings,
  UserRound,
  Webhook,
  Workflow,
  Wrench,
} from "lucide-react";
import type { Me } from "@/lib/views/me";

export interface Destination {
  href: string;
  label: string;
  icon: LucideIcon;
  keys: string;
  /** The heading that it sits under in the sidebar. */
  group?: string;
  operatorsOnly?: boolean;
}

/** The sidebar, the palette and the `g` keys all come from this list. */
const DESTINATIONS: Destination[] = [
  { href: "/", label: "Runs", icon: Workflow, keys: "g r" },
  { href: "/inbox", label: "Inbox", icon: Inbox, keys: "g i" },
  { href: "/chat", label: "Chat", icon: MessagesSquare, keys: "g c" },
  { href: "/deliveries", label: "Deliveries", icon: Webhook, keys: "g d" },
  { href: "/insights", label: "Insights", icon: ChartNoAxesColumn, keys: "g n" },
  { href: "/tools", label: "Tools", icon: Wrench, keys: "g t" },
  { href: "/schedules", label: "Schedules", icon: CalendarClock, keys: "g h" },
  { href: "/brain", label: "Brain", icon: BookOpen, keys: "g b", group: "Memory" },
  { href: "/preferences", label: "Preferences", icon: UserRound, keys: "g e", group: "Memory" },
  { href: "/policy", label: "Policy", icon: Scale, keys: "g p", group: "Configure", operatorsOnly: true },
  { href: "/connections", label: "Connections", icon: Plug, keys: "g o", group: "Configure" },
  { href: "/settings", label: "Settings", icon: Settings, keys: "g s", group: "Configure", operatorsOnly: true },
];

export const destinationsFor = (me: Me) => DESTINATIONS.filter(({ operatorsOnly }) => me.isOperator || !operatorsOnly);

export const isAt = (pathname: string, { href }: Destination) =>
  href === "/" ? pathname === "/" || pathname.startsWith("/runs/") : pathname.startsWith(href);
