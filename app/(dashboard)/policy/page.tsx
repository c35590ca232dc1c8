import { pageOperator } from "@/app/page-viewer";
import { PolicyPage } from "@/components/policy/policy-page";

export const metadata = { title: "Policy" };

export default async function Page() {
  await pageOperator();
  return <PolicyPage />;
}
