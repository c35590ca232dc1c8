import { pageViewer } from "@/app/page-viewer";
import { BrainPage } from "@/components/memory/brain-page";

export const metadata = { title: "Brain" };

export default async function Page() {
  await pageViewer();
  return <BrainPage />;
}
