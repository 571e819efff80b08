// Keeps the visitor's work across reloads.
//
// Each tab has its own draft in sessionStorage, which can still be written as the page closes.
// IndexedDB has the latest draft of any tab: a new tab starts from it, and it takes any size.
// A change of view is kept beside the tab's draft, since writing a long source takes many frames.
// For the same reason, the tab's copy of a long source waits until the page is left or hidden.

import { get, set } from "idb-keyval";

import type { Dispatch, Session } from "./ports";

const KEY = `spvlab draft ${new URL(".", location.href).pathname}`;
const VIEW_KEY = `${KEY} view`;
const ASIDE_KEY = `${KEY} aside`;
const PAUSE_MILLISECONDS = 250;
/** A long source is slow to write, and would hold up its own first run. */
const LONG_SOURCE = { characters: 200_000, pauseMilliseconds: 1500 };

/** The draft, and the edited work that it replaced. */
export async function loadStored(): Promise<{ draft?: Session; aside: Session[] }> {
  const loadAside = async (): Promise<Session[]> => (await get(ASIDE_KEY)) ?? [];
  const [draft, aside] = await Promise.all([loadDraft(), loadAside().catch(() => [])]);
  return { draft, aside };
}

async function loadDraft(): Promise<Session | undefined> {
  try {
    const read = (key: string): object | null => JSON.parse(sessionStorage.getItem(key) ?? "null");
    const draft = (read(KEY) ?? (await get(KEY))) as Session | undefined;
    return draft && { ...draft, view: read(VIEW_KEY) ?? draft.view };
  } catch {
    return undefined;
  }
}

export class DraftStore {
  private session?: Session;
  private isUnsaved = false;
  /** Whether the stored draft is this session, but for its view. */
  private isStored = false;
  private isLong = false;
  private owesTabCopy = false;
  private timer?: number;
  private writesInProgress = 0;
  private hasWarned = false;

  constructor(
    private readonly source: () => string,
    private readonly dispatch: Dispatch,
  ) {
    addEventListener("visibilitychange", () => this.flush());
    addEventListener("pagehide", () => this.flush());
    addEventListener("beforeunload", (event) => {
      this.flush();
      if (this.writesInProgress > 0) event.preventDefault();
    });
  }

  /** Another session is about to be shown. It becomes the draft only once it changes, and none never does. */
  switchTo(session: Session | undefined): void {
    this.flush();
    this.session = session;
    this.isLong = (session?.source.length ?? 0) > LONG_SOURCE.characters;
    [this.isUnsaved, this.isStored] = [false, false];
  }

  /** With no session, only the source has changed. */
  save(session = this.session): void {
    this.session = session;
    this.isUnsaved = true;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(!this.isLong), this.isLong ? LONG_SOURCE.pauseMilliseconds : PAUSE_MILLISECONDS);
  }

  saveView(view: unknown): void {
    this.session &&= { ...this.session, view };
    if (this.isUnsaved || !this.isStored || !keepInTab(VIEW_KEY, view)) this.save();
  }

  keepAside(sessions: Session[]): void {
    keepInDatabase(ASIDE_KEY, sessions).catch(() => undefined);
  }

  private flush(withTabCopy = true): void {
    const { session, isUnsaved } = this;
    if (!session || !(isUnsaved || (withTabCopy && this.owesTabCopy))) return;
    const draft = { ...session, source: this.source() };
    [this.isUnsaved, this.isStored, this.owesTabCopy] = [false, true, !withTabCopy];
    keepInTab(VIEW_KEY, null);
    const isInTab = keepInTab(KEY, withTabCopy ? draft : null) && withTabCopy;
    if (!isUnsaved) return;
    if (isInTab) keepInDatabase(KEY, draft).catch(() => undefined);
    else void this.keepOnlyCopy(draft);
  }

  private async keepOnlyCopy(draft: Session): Promise<void> {
    this.writesInProgress += 1;
    try {
      await keepInDatabase(KEY, draft);
    } catch {
      if (!this.hasWarned) this.dispatch({ Problem: "This browser will not store your work, so a reload would lose it." });
      this.hasWarned = true;
    }
    this.writesInProgress -= 1;
  }
}

function keepInTab(key: string, value: unknown): boolean {
  try {
    // If the new value is too large, the old one must not come back in its place.
    sessionStorage.removeItem(key);
    sessionStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Being async, this also turns a refusal to open the database into a rejection. */
async function keepInDatabase(key: string, value: Session | Session[]): Promise<void> {
  await set(key, value);
}
