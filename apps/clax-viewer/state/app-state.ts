import { effect, type Signal, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Theme } from "../shared/viewer-messages.ts";
import { type ServerEvent, subscribeToServerEvents } from "./events.ts";

/** State shared by all screens. */
export interface AppState {
  url: Signal<URL>;
  theme: Signal<Theme>;
  isOffline: Signal<boolean>;
  errorMessage: Signal<string | null>;
  listeners: Set<(event: ServerEvent) => void>;
  navigate: (targetUrl: string) => void;
  /** Records view state in the current history entry, so that reload and Back restore it. */
  replaceUrl: (targetUrl: string) => void;
  /** Runs `action` and displays its error, if any. Resolves to true on success. */
  runUserAction: (action: () => Promise<unknown>) => Promise<boolean>;
}

export const themeStorageKey = "clax-theme";

export function createAppState(): AppState {
  const state: AppState = {
    url: signal(new URL(location.href)),
    theme: createThemeSignal(),
    isOffline: signal(false),
    errorMessage: signal(null),
    listeners: new Set(),
    navigate(targetUrl) {
      history.pushState(null, "", targetUrl);
      state.url.value = new URL(location.href);
    },
    replaceUrl(targetUrl) {
      if (new URL(targetUrl, location.href).href === location.href) return;
      history.replaceState(history.state, "", targetUrl);
      state.url.value = new URL(location.href);
    },
    async runUserAction(action) {
      state.errorMessage.value = null;
      try {
        await action();
        return true;
      } catch (error) {
        state.errorMessage.value = error instanceof Error ? error.message : String(error);
        return false;
      }
    },
  };

  addEventListener("popstate", () => {
    state.url.value = new URL(location.href);
  });
  subscribeToServerEvents((event) => {
    // After a reconnection, an error message saying that the server is not running is stale.
    if (state.isOffline.value && event.type === "ready") state.errorMessage.value = null;
    state.isOffline.value = event.type === "offline";
    for (const listener of state.listeners) listener(event);
  });
  return state;
}

/** Follows the system's color scheme unless the user has stored a theme. */
function createThemeSignal(): Signal<Theme> {
  const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
  const getPreferredTheme = (): Theme => {
    const storedTheme = localStorage.getItem(themeStorageKey);
    return (storedTheme ? storedTheme === "dark" : darkSchemeQuery.matches) ? "dark" : "light";
  };
  const theme = signal(getPreferredTheme());
  darkSchemeQuery.addEventListener("change", () => {
    theme.value = getPreferredTheme();
  });
  effect(() => document.documentElement.setAttribute("data-theme", theme.value));
  return theme;
}

export const AppContext = createContext<AppState | null>(null);

export function useAppState(): AppState {
  const state = useContext(AppContext);
  if (!state) throw new Error("useAppState was called outside an AppContext provider.");
  return state;
}
