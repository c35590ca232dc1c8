import { pageViewer } from "@/app/page-viewer";
import { SchedulesPage } from "@/components/schedules/schedules-page";

export const metadata = { title: "Schedules" };

export default async function Page() {
  await pageViewer();
  return <SchedulesPage />;
}
