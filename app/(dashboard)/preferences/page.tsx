import { pageViewer } from "@/app/page-viewer";
import { PreferencesPage } from "@/components/memory/preferences-page";

export const metadata = { title: "Preferences" };

export default async function Page() {
  await pageViewer();
  return <PreferencesPage />;
}
