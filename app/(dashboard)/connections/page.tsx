import { pageViewer } from "@/app/page-viewer";
import { ConnectionsPage } from "@/components/connections/connections-page";

export const metadata = { title: "Connections" };

export default async function Page() {
  await pageViewer();
  return <ConnectionsPage />;
}
