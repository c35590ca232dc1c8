import { pageViewer } from "@/app/page-viewer";
import { InboxPage } from "@/components/inbox/inbox-page";

export const metadata = { title: "Inbox" };

export default async function Page() {
  await pageViewer();
  return <InboxPage />;
}
