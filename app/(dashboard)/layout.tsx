import type { ReactNode } from "react";
import { pageViewer } from "@/app/page-viewer";
import { Shell } from "@/components/shell/shell";
import { describeViewer } from "@/lib/views/me";

export default async function DashboardLayout({ children }: { children: ReactNode }) {
  return <Shell me={await describeViewer(await pageViewer())}>{children}</Shell>;
}
