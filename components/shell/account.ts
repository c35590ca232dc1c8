import { Monitor, Moon, Sun } from "lucide-react";
import { request } from "@/components/api";

const YEAR_SECONDS = 365 * 24 * 60 * 60;

export const THEMES = [
  { theme: "light", label: "Light theme", icon: Sun },
  { theme: "dark", label: "Dark theme", icon: Moon },
  { theme: "system", label: "System theme", icon: Monitor },
];

/** Kept in a cookie, so that the server sends the right colours and nothing flashes. */
export function setTheme(theme: string): void {
  document.documentElement.dataset.theme = theme;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain HTTP
  document.cookie = `theme=${theme}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
}

export async function signOut(): Promise<void> {
  await request("/api/auth/sign-out", "POST", {});
  // Unsaved drafts are kept there.
  sessionStorage.clear();
  location.assign("/sign-in");
}
