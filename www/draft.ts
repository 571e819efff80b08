// Keeps the visitor's work across reloads.
//
// Each tab has its own draft in sessionStorage, which can still be written as the page closes.
// IndexedDB has the latest draft of any tab: a new tab starts from it, and it takes any size.

import { get, set } from "idb-keyval";

import type { Dispatch, Session } from "./ports";

const KEY = `spvlab draft ${new URL(".", location.href).pathname}`;
const PAUSE_MILLISECONDS = 250;

export async function loadDraft(): Promise<Session | undefined> {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "null") ?? (await get(KEY));
  } catch {
    return undefined;
  }
}

export class DraftStore {
  private session?: Session;
  private isUnsaved = false;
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

  /** Another session is about to be shown. It becomes the draft only once it changes. */
  switchTo(session: Session): void {
    this.flush();
    this.session = session;
  }

  /** With no session, only the source has changed. */
  save(session = this.session): void {
    this.session = session;
    this.isUnsaved = true;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), PAUSE_MILLISECONDS);
  }

  private flush(): void {
    if (!this.session || !this.isUnsaved) return;
    const draft = { ...this.session, source: this.source() };
    this.isUnsaved = false;
    if (keepInTab(draft)) keepInDatabase(draft).catch(() => undefined);
    else void this.keepOnlyCopy(draft);
  }

  private async keepOnlyCopy(draft: Session): Promise<void> {
    this.writesInProgress += 1;
    try {
      await keepInDatabase(draft);
    } catch {
      if (!this.hasWarned) this.dispatch({ Problem: "This browser will not store your work, so a reload would lose it." });
      this.hasWarned = true;
    }
    this.writesInProgress -= 1;
  }
}

function keepInTab(draft: Session): boolean {
  try {
    // If the new draft is too large, the old one must not come back in its place.
    sessionStorage.removeItem(KEY);
    sessionStorage.setItem(KEY, JSON.stringify(draft));
    return true;
  } catch {
    return false;
  }
}

/** Being async, this also turns a refusal to open the database into a rejection. */
async function keepInDatabase(draft: Session): Promise<void> {
  await set(KEY, draft);
}
