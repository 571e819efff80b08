// Which document this tab shows, and how it finds that again.
//
// Each entry of the tab's history names its document, which serves a reload and the Back button.
// sessionStorage names the tab's last, for a visit that makes a new entry.

import { forgetLink, fragment } from "../address";
import { attempt } from "../attempt";
import type { Edit } from "../editor";
import { describe } from "../fetching";
import type { Dispatch, Origin, Session, View } from "../ports";
import { OpenDocument, sessionOf } from "./document";
import { migrate } from "./migration";
import { DocumentStorage, SITE } from "./storage";

const TAB_KEY = `spvlab tab ${SITE}`;

export class TabDocuments {
  private readonly storage: DocumentStorage;
  private own?: OpenDocument;
  /** A page of a lesson stands in front of the visitor's own document. */
  private lesson?: OpenDocument;
  /** Read from storage, and about to be shown. */
  private restored?: OpenDocument;

  constructor(private readonly dispatch: Dispatch) {
    this.storage = new DocumentStorage((is_stored) => dispatch({ Stored: { is_stored } }));
  }

  /** The document to start with. If it came from the link in the address, that link is not opened again. */
  async start(): Promise<{ document?: Session; fragment?: string }> {
    const migrated = await migrate(this.storage).catch(() => undefined);
    const own = entryId() ?? attempt(() => sessionStorage.getItem(TAB_KEY)) ?? migrated;
    const latest = own || fragment() ? undefined : (await this.storage.recent())[0];
    const id = own ?? latest?.id;
    const document = id ? await this.restore(id, id === own).catch(() => undefined) : undefined;
    return document && entryId() ? { document, fragment: "" } : { document };
  }

  /** Goes to the document of the history's entry. Gives false if its link is to be opened instead. */
  async followHistory(): Promise<boolean> {
    const id = entryId();
    if (this.lesson && (id ? id === this.own?.id : !fragment())) {
      this.dispatch("LessonLeft");
      return true;
    }
    if (!id || id === this.shown()?.id) return Boolean(id);
    const session = await this.restore(id);
    if (!session && fragment()) return false;
    this.dispatch({ Restored: session });
    return true;
  }

  async showRecent(): Promise<void> {
    try {
      const { showRecent } = await import("./recent");
      const { storage } = this;
      const contents = (id: string): Promise<string | undefined> => storage.read(id).then((parts) => parts && JSON.stringify(sessionOf(parts)));
      await showRecent({ storage, shownId: this.shown()?.id, contents, open: (id) => void this.openRecent(id) });
    } catch (error) {
      this.dispatch({ Problem: `Could not list the recent documents: ${describe(error)}` });
    }
  }

  show(session: Session, origin: Origin): void {
    const known = origin === "Stored" ? (this.restored ?? this.own) : undefined;
    // The edits that follow are stored as changes to this very text.
    const isKnown = known?.session().source === session.source;
    const next = known && isKnown ? known : OpenDocument.create(this.storage, session);
    if (!isKnown && origin !== "Default" && origin !== "Lesson") next.store({ isWork: origin !== "Example" });
    if (next === this.restored) this.restored = undefined;
    this.place(next, origin === "Lesson");
    // An entry whose link has yet to open must still open it after a reload.
    if (origin === "Opened" || !fragment() || entryId()) this.markEntry();
  }

  edit(edit: Edit): void {
    const shown = this.shown();
    if (shown && !edit.isReplacement) {
      shown.edit(edit);
    } else {
      // The editor takes keys before the page has a session. What a session leaves out has a default.
      const source = edit.text.toString();
      const next = shown?.withText(source) ?? OpenDocument.create(this.storage, { source, passes: [] } as unknown as Session);
      next.store({ isWork: true });
      this.place(next, this.lesson !== undefined);
    }
    this.markEntry();
  }

  save(session: Session, isLesson: boolean): void {
    const { lesson } = this;
    if (lesson && !isLesson) {
      // The lesson has ended, and has left its document on screen.
      this.place(lesson, false);
      lesson.store({});
    }
    this.shown()?.update(session, !isLesson);
    this.markEntry();
  }

  saveView(view: View): void {
    this.shown()?.updateView(view, !this.lesson);
  }

  private shown(): OpenDocument | undefined {
    return this.lesson ?? this.own;
  }

  private place(next: OpenDocument, isLesson: boolean): void {
    const before = [this.own, this.lesson];
    [this.own, this.lesson] = isLesson ? [this.own, next] : [next, undefined];
    for (const old of before) if (old !== this.own && old !== this.lesson) old?.close();
    if (!isLesson) attempt(() => sessionStorage.setItem(TAB_KEY, next.id));
  }

  /** A lesson has an address of its own. */
  private markEntry(): void {
    const id = this.lesson ? undefined : this.own?.id;
    if (id !== entryId()) attempt(() => history.replaceState(id, ""));
  }

  private async restore(id: string, wasOwn = false): Promise<Session | undefined> {
    const next = await OpenDocument.open(this.storage, id, wasOwn);
    this.restored?.close();
    this.restored = next;
    return next?.session();
  }

  private async openRecent(id: string): Promise<void> {
    this.dispatch("Reading");
    const session = await this.restore(id).catch(() => undefined);
    if (!session) return this.dispatch({ Problem: "Could not open the document: it has been removed, or can't be read." });
    this.restored?.store({ time: Date.now() });
    forgetLink();
    this.dispatch({ Restored: session });
  }
}

function entryId(): string | undefined {
  return typeof history.state === "string" ? history.state : undefined;
}
