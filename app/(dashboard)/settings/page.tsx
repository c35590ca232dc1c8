import { pageOperator } from "@/app/page-viewer";
import { SettingsPage } from "@/components/settings/settings-page";

export const metadata = { title: "Settings" };

export default async function Page() {
  await pageOperator();
  return <SettingsPage />;
}
