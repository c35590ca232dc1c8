import { Copy } from "lucide-react";
import { useAction } from "@/components/hooks/use-api";
import { Button } from "./button";

export function Copyable({ name, children }: { name: string; children: string }) {
  const { act } = useAction();
  return (
    <span className="-my-1 flex items-center gap-1">
      <code className="wrap-anywhere font-mono text-xs">{children}</code>
      <Button
        variant="ghost"
        square
        aria-label={`Copy ${name}`}
        onClick={() => act(() => navigator.clipboard.writeText(children), "Copied.")}
      >
        <Copy />
      </Button>
    </span>
  );
}
