import { useApi } from "@/components/hooks/use-api";
import { Copyable } from "@/components/ui/copy";
import { Disclosure, Output } from "@/components/ui/output";
import { Loaded } from "@/components/ui/states";

type Examples = Record<"catalog" | "hostPolicy" | "runtimes", string>;
type Props = { of: keyof Examples; title: string; command: string; children: string };

/** How to begin one of the configuration files, and what it would then hold. */
export function Example({ of, title, command, children }: Props) {
  return (
    <div className="card divide-y overflow-hidden">
      <div className="space-y-2 p-4">
        <p className="font-medium">{title}</p>
        <p className="wrap-anywhere max-w-2xl text-muted">{children}</p>
        <Copyable name="the command">{command}</Copyable>
      </div>
      <Disclosure summary="The example that it writes" className="h-9 px-4">
        <ExampleText of={of} />
      </Disclosure>
    </div>
  );
}

export function ExampleText({ of }: Pick<Props, "of">) {
  return (
    <Loaded what="The example" from={useApi<Examples>("/catalog/examples")}>
      {(examples) => <Output className="border-t">{examples[of]}</Output>}
    </Loaded>
  );
}
