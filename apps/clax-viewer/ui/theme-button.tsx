import { Moon, Sun } from "lucide-preact";
import type { VNode } from "preact";
import { themeStorageKey, useAppState } from "../state/app-state.ts";
import { IconButton } from "./controls.tsx";

export function ThemeButton(): VNode {
  const { theme } = useAppState();
  const nextTheme = theme.value === "dark" ? "light" : "dark";
  const toggleTheme = (): void => {
    localStorage.setItem(themeStorageKey, nextTheme);
    theme.value = nextTheme;
  };
  return (
    <IconButton icon={nextTheme === "dark" ? Moon : Sun} label={`Use the ${nextTheme} theme`} onClick={toggleTheme} />
  );
}
