// Light or dark. The page follows the system unless the visitor has chosen the other one.

import { attempt } from "./attempt";

const KEY = "spvlab theme";
const { style } = document.documentElement;

export function restoreTheme(): void {
  style.colorScheme = attempt(() => localStorage.getItem(KEY)) ?? "";
}

export function toggleTheme(): void {
  const [system, other] = matchMedia("(prefers-color-scheme: dark)").matches ? ["dark", "light"] : ["light", "dark"];
  style.colorScheme = (style.colorScheme || system) === system ? other : "";
  // With storage blocked, a choice lasts until the page closes.
  attempt(() => localStorage.setItem(KEY, style.colorScheme));
}
