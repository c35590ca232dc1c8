import { SearchX } from "lucide-react";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/states";

export default function NotFound() {
  return (
    <main className="grid min-h-dvh place-items-center">
      <h1 className="sr-only">Not found</h1>
      <Empty icon={SearchX} title="There is no such page" action={<ButtonLink href="/">Go to runs</ButtonLink>} />
    </main>
  );
}
