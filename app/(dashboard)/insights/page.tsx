import { pageViewer } from "@/app/page-viewer";
import { InsightsPage } from "@/components/insights/insights-page";

export const metadata = { title: "Insights" };

export default async function Page() {
  await pageViewer();
  return <InsightsPage />;
}
