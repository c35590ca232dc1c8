import { createContext, use } from "react";
import type { Me } from "@/lib/views/me";

export const MeContext = createContext<Me | null>(null);

export function useMe(): Me {
  const me = use(MeContext);
  if (!me) throw new Error("useMe needs the shell around it.");
  return me;
}
