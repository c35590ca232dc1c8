import { pageViewer } from "@/app/page-viewer";
import { RunsPage } from "@/components/runs/runs-page";

export const metadata = { title: "Runs" };

export default async function Page() {
  await pageViewer();
  return <RunsPage />;
}
