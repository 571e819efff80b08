// The documents that this browser keeps.
//
// IndexedDB holds them, each in three parts, so that a change of view does not write megabytes.
// A write there can be lost if the tab closes first. So until it is done, a journal in localStorage,
// which is written at once, has the same parts. Whoever reads takes the higher revision of the two.
//
// Only the tab that holds a document's Web Lock writes it.

import { createStore, promisifyRequest } from "idb-keyval";

import { attempt } from "../attempt";
import type { Session } from "../ports";

export const SITE = new URL(".", location.href).pathname;
const PREFIX = `spvlab document ${SITE} `;
/** A longer text would slow each key, so it is journaled only if the database fails or the tab is left. */
const LONG_CHARACTERS = 200_000;
/** How long a page that has been reloaded may take to let go of its lock. */
const HANDOVER_MILLISECONDS = 1000;

/** The small part of a document, which every change writes. */
export interface Head {
  id: string;
  revision: number;
  /** When its text or pipeline last changed, or it was opened. Below 1, that is unknown. */
  time: number;
  /** False for an example that is as it came. */
  isWork: boolean;
  /** The session, without its source and that of what is pinned. */
  settings: Session;
  /** What has been typed into `source`, as the JSON of a CodeMirror `ChangeSet`. */
  edits?: unknown;
  /** Of the text with its edits: the length, and the line that was last edited or an early one. */
  length: number;
  excerpt: string;
}

export interface Parts {
  head: Head;
  source?: string;
  /** Null if no text is pinned. */
  pinnedSource?: string | null;
}

interface Claim {
  isGranted: Promise<boolean>;
  users: number;
  unlock: () => void;
}

export class DocumentStorage {
  private readonly database = createStore(`spvlab ${SITE}`, "documents");
  /** What the database lacks. If it never takes them, this tab can still open these documents. */
  private readonly unsaved = new Map<string, Parts>();
  private readonly journaled = new WeakSet<Parts>();
  private readonly claims = new Map<string, Claim>();
  private queue: Promise<unknown> = Promise.resolve();
  private isCommitQueued = false;
  private wasSafe = true;

  /** `onSafe` hears when work can no longer be stored, and when it can again. */
  constructor(private readonly onSafe: (isSafe: boolean) => void) {
    addEventListener("visibilitychange", () => this.journalAll());
    addEventListener("pagehide", () => this.journalAll());
    addEventListener("beforeunload", (event) => void (this.journalAll() || event.preventDefault()));
  }

  /** The documents that are work and have a text, the newest first. */
  async recent(): Promise<Head[]> {
    const ids = attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) ?? [];
    const pending = [...ids.map((key) => readJournal(key.slice(PREFIX.length))), ...this.unsaved.values()];
    const stored = await this.query<Head>((store) => store.getAll(IDBKeyRange.bound(["head"], ["head", []])));
    const all = [...stored, ...pending.flatMap((parts) => parts?.head ?? [])].sort((a, b) => a.revision - b.revision);
    const newest = [...new Map(all.map((head) => [head.id, head])).values()];
    return newest.filter((head) => head.isWork && head.length > 0).sort((a, b) => b.time - a.time);
  }

  /** With `isOwner`, what only the journal has goes on to the database. */
  async read(id: string, isOwner = false): Promise<Required<Parts> | undefined> {
    // In this order, a write that ends meanwhile is found in one place or the other.
    const journal = this.unsaved.has(id) ? undefined : readJournal(id);
    const pending = journal ?? this.unsaved.get(id);
    const [head, source, pinnedSource] = await this.query((store) => keysOf(id).map((key) => store.get(key)));
    const stored = { head, source, pinnedSource } as Partial<Parts>;
    const isNewer = pending && pending.head.revision > (stored.head?.revision ?? 0);
    const parts = isNewer ? { ...stored, ...pending } : stored;
    if (parts.source === undefined) return undefined;
    if (isNewer && isOwner && journal) this.write(journal);
    return parts as Required<Parts>;
  }

  /** Parts that are left out stay as they are. */
  write(change: Parts): void {
    const parts = { ...this.unsaved.get(change.head.id), ...change };
    this.hold(parts);
    if (this.isCommitQueued) return;
    this.isCommitQueued = true;
    void this.enqueue(() => this.commitAll());
  }

  /** Waits for the writes so far, and says whether all work is stored. */
  isSafe(): Promise<boolean> {
    return this.enqueue(() => this.wasSafe);
  }

  /** Does nothing, and gives false, if another tab has the document. */
  async remove(id: string): Promise<boolean> {
    const isOwner = await this.claim(id);
    if (isOwner) {
      await this.enqueue(async () => {
        this.forget(id);
        await this.change((store) => keysOf(id).forEach((key) => store.delete(key)));
        await this.commitAll();
      });
    }
    this.release(id);
    return isOwner;
  }

  /**
   * Asks to be the document's one writer, until `release`. `wasOwn` says that the page before this
   * one in the tab had it. A duplicated tab thinks so too, and is refused.
   */
  claim(id: string, wasOwn = false): Promise<boolean> {
    const claim = this.claims.get(id) ?? lock(id, wasOwn);
    this.claims.set(id, claim);
    claim.users += 1;
    return claim.isGranted;
  }

  /** A new id is this tab's, with or without locks. */
  newId(): string {
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.claims.set(id, { ...lock(id, false), isGranted: Promise.resolve(true), users: 1 });
    return id;
  }

  /** Ends one claim, granted or not. The lock outlasts the writes. */
  release(id: string): void {
    void this.enqueue(() => {
      const claim = this.claims.get(id);
      if (!claim || --claim.users > 0 || this.unsaved.has(id) || !navigator.locks) return;
      claim.unlock();
      this.claims.delete(id);
    });
  }

  private enqueue<T>(task: () => T | Promise<T>): Promise<T> {
    return (this.queue = this.queue.then(task)) as Promise<T>;
  }

  private hold(parts: Parts): void {
    this.unsaved.set(parts.head.id, parts);
    if ((parts.source?.length ?? 0) + (parts.pinnedSource?.length ?? 0) < LONG_CHARACTERS) this.journal(parts);
  }

  private forget(id: string): void {
    this.unsaved.delete(id);
    attempt(() => localStorage.removeItem(PREFIX + id));
  }

  private async commitAll(): Promise<void> {
    this.isCommitQueued = false;
    let isSafe = true;
    for (const [id, parts] of [...this.unsaved]) {
      const put = (store: IDBObjectStore): void => keysOf(id).forEach((key) => key[0] in parts && store.put(parts[key[0]], key));
      const isWritten = await this.change(put);
      const newest = this.unsaved.get(id) ?? parts;
      if (!isWritten) isSafe = this.journal(newest) && isSafe;
      else if (newest === parts) this.forget(id);
      else this.hold(Object.fromEntries(Object.entries(newest).filter(([name, part]) => part !== parts[name as keyof Parts])) as Parts);
    }
    if (isSafe !== this.wasSafe) this.onSafe((this.wasSafe = isSafe));
  }

  /** Says whether closing the tab would lose no work. */
  private journalAll(): boolean {
    return [...this.unsaved.values()].map((parts) => this.journal(parts)).every(Boolean);
  }

  private journal(parts: Parts): boolean {
    if (this.journaled.has(parts)) return true;
    attempt(() => {
      localStorage.setItem(PREFIX + parts.head.id, JSON.stringify(parts));
      this.journaled.add(parts);
    });
    return this.journaled.has(parts) || !parts.head.isWork;
  }

  /** A database that can't be read has nothing. */
  private async query<T>(ask: (store: IDBObjectStore) => IDBRequest<T[]> | IDBRequest<T>[]): Promise<T[]> {
    try {
      return await this.database("readonly", (store) => {
        const asked = ask(store);
        return Array.isArray(asked) ? Promise.all(asked.map((request) => promisifyRequest(request))) : promisifyRequest(asked);
      });
    } catch {
      return [];
    }
  }

  /** All of it happens, or none and this gives false. */
  private async change(edit: (store: IDBObjectStore) => void): Promise<boolean> {
    try {
      await this.database("readwrite", (store) => {
        const { transaction } = store;
        if (attempt(() => (edit(store), true))) transaction.commit();
        else transaction.abort();
        return promisifyRequest(transaction);
      });
      return true;
    } catch {
      return false;
    }
  }
}

function keysOf(id: string): [keyof Parts, string][] {
  return [["head", id], ["source", id], ["pinnedSource", id]];
}

function readJournal(id: string): Parts | undefined {
  return attempt(() => JSON.parse(localStorage.getItem(PREFIX + id) ?? "") as Parts);
}

function lock(id: string, wasOwn: boolean): Claim {
  let unlock = (): void => undefined;
  const unlocked = new Promise<void>((resolve) => (unlock = resolve));
  const isGranted = new Promise<boolean>((resolve, reject) => {
    const options = wasOwn ? { signal: AbortSignal.timeout(HANDOVER_MILLISECONDS) } : { ifAvailable: true };
    const hold = (held: Lock | null): Promise<void> | null => (resolve(held !== null), held && unlocked);
    navigator.locks.request(PREFIX + id, options, hold).catch(reject);
  }).catch((error: Error) => {
    // Plain HTTP has no locks. A tab then continues a document only across a reload, and copies any other.
    const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    return error.name !== "TimeoutError" && error.name !== "AbortError" && wasOwn && visit?.type === "reload";
  });
  return { isGranted, users: 0, unlock };
}
