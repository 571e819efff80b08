// The page's URL: its link, its lesson, and whether it is embedded.

import type { Dispatch, LessonPlace } from "./ports";

/** `?embed` leaves out the toolbar and the input. `?embed=result` and `?embed=graph` show one pane. */
export const embed = new URLSearchParams(location.search).get("embed") ?? undefined;
export const address = location.origin + location.pathname;

export function fragment(): string {
  return location.hash.slice(1);
}

export function lesson(): LessonPlace | undefined {
  const query = new URLSearchParams(location.search);
  const page = Number(/^\d{1,3}$/.exec(query.get("page") ?? "") ?? 1);
  return query.has("lesson") ? { name: query.get("lesson") ?? "", page } : undefined;
}

/** An embed leaves the history of the page around it alone. */
export function newHistoryEntry(): void {
  if (embed === undefined) history.pushState(null, "", address + location.search);
}

/** An embed keeps its address, so that a reload brings back what its author meant. */
export function forgetLink(): void {
  if (embed === undefined && fragment()) history.replaceState(history.state, "", address + location.search);
}

export function showLesson(place: LessonPlace | undefined): void {
  const search = place ? `?lesson=${encodeURIComponent(place.name)}${place.page > 1 ? `&page=${place.page}` : ""}` : "";
  if (embed === undefined && search !== location.search) history.replaceState(history.state, "", address + search + location.hash);
}

export async function publishLink(packed: string, dispatch: Dispatch): Promise<void> {
  const link = `${address}#${packed}`;
  try {
    history.replaceState(history.state, "", link);
    await navigator.clipboard.writeText(link);
    dispatch({ Published: { is_copied: true } });
  } catch {
    dispatch(location.href === link ? { Published: { is_copied: false } } : { Problem: "The link is too long for this browser." });
  }
}
