// Light or dark. The page follows the system unless the visitor has chosen the other one.

const KEY = "spvlab theme";
const { style } = document.documentElement;

export function restoreTheme(): void {
  withStorage((storage) => (style.colorScheme = storage.getItem(KEY) ?? ""));
}

export function toggleTheme(): void {
  const [system, other] = matchMedia("(prefers-color-scheme: dark)").matches ? ["dark", "light"] : ["light", "dark"];
  style.colorScheme = (style.colorScheme || system) === system ? other : "";
  withStorage((storage) => storage.setItem(KEY, style.colorScheme));
}

function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {
    // With storage blocked, a choice lasts until the page closes.
  }
}
