import { pageViewer } from "@/app/page-viewer";
import { DeliveriesPage } from "@/components/deliveries/deliveries-page";

export const metadata = { title: "Deliveries" };

export default async function Page() {
  await pageViewer();
  return <DeliveriesPage />;
}
