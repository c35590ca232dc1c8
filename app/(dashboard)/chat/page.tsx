import { pageViewer } from "@/app/page-viewer";
import { ChatPage } from "@/components/chat/chat-page";

export const metadata = { title: "Chat" };

export default async function Page() {
  await pageViewer();
  return <ChatPage />;
}
