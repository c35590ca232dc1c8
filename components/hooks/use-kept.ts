import { useEffect, useState } from "react";

/**
 * State that outlives a reload or a visit to another page, for as long as the tab is open: what someone has typed
 * and not saved. Only for components that appear after their data has loaded, since the server cannot render it.
 */
export function useKept<Value>(key: string, initial: Value) {
  const [value, setValue] = useState<Value>(() => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? initial);
  useEffect(() => sessionStorage.setItem(key, JSON.stringify(value)), [key, value]);
  return [value, setValue] as const;
}
