import { pageViewer } from "@/app/page-viewer";
import { ToolsPage } from "@/components/tools/tools-page";

export const metadata = { title: "Tools" };

export default async function Page() {
  await pageViewer();
  return <ToolsPage />;
}
