import { useEffect } from "react";
import { useApi } from "@/components/hooks/use-api";

export const COUNT_PATH = "/inbox?limit=1";

/** How many cards wait. The tab's title shows it too, so it is kept fresh while the tab is hidden. */
export function useInboxCount(): number {
  const { data } = useApi<{ count: number }>(COUNT_PATH, { refreshInterval: 4000, refreshWhenHidden: true });
  const count = data?.count ?? 0;
  useEffect(() => {
    function show() {
      const plain = document.title.replace(/^\(\d+\) /, "");
      const title = count > 0 && plain ? `(${count}) ${plain}` : plain;
      if (title !== document.title) document.title = title;
    }
    show();
    // Next replaces the title some time after each navigation.
    const observer = new MutationObserver(show);
    observer.observe(document.documentElement, { subtree: true, childList: true, characterData: true });
    return () => observer.disconnect();
  }, [count]);
  return count;
}
