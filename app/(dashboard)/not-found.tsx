import { SearchX } from "lucide-react";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { Empty } from "@/components/ui/states";

export default function NotFound() {
  return (
    <>
      <PageHeader title="Not found" />
      <Empty icon={SearchX} title="There is nothing here" action={<ButtonLink href="/">Go to runs</ButtonLink>}>
        It does not exist, or it is not yours to see.
      </Empty>
    </>
  );
}
