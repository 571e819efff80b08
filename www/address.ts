// The page's URL: its link, its lesson, and whether it is embedded.

import type { Dispatch } from "./ports";

const query = new URLSearchParams(location.search);

/** `?embed` leaves out the toolbar and the input. `?embed=result` and `?embed=graph` show one pane. */
export const embed = query.get("embed") ?? undefined;
export const lesson = query.get("lesson") ?? undefined;
export const address = location.origin + location.pathname;

export function fragment(): string {
  return location.hash.slice(1);
}

/** An embed keeps its address, so that a reload brings back what its author meant. */
export function forgetLink(): void {
  if (embed === undefined && fragment()) history.replaceState(null, "", address + location.search);
}

export function showLesson(name: string | undefined): void {
  const search = name ? `?lesson=${name}` : "";
  if (embed === undefined && search !== location.search) history.replaceState(null, "", address + search + location.hash);
}

export async function publishLink(packed: string, dispatch: Dispatch): Promise<void> {
  const link = `${address}#${packed}`;
  try {
    history.replaceState(null, "", link);
    await navigator.clipboard.writeText(link);
    dispatch({ Published: true });
  } catch {
    dispatch(location.href === link ? { Published: false } : { Problem: "The link is too long for this browser." });
  }
}
