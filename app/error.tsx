"use client";

import { Failed } from "@/components/ui/states";

export default function PageError({ error }: { error: Error }) {
  return (
    <main className="grid min-h-dvh place-items-center">
      <h1 className="sr-only">Error</h1>
      <Failed what="This page" error={error} retry={() => location.reload()} />
    </main>
  );
}
