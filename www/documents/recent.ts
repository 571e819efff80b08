// The dialog that lists the recent documents. It is fetched on first use, and so is not drawn by Yew.
// It imports only types: shared code would be split off, and would make the first load larger.

import type { DocumentStorage, Head } from "./storage";

const TITLE = "Recent documents";
const ABOUT = "spvlab drops none of these, but a browser may clear a site's data. Save session makes a file that lasts.";

/** Documents that are the same in every way, such as a duplicated tab's, are one row. */
type Row = [Head, ...Head[]];

export interface Documents {
  storage: DocumentStorage;
  shownId: string | undefined;
  /** Text that is equal for two documents only if they are. */
  contents(id: string): Promise<string | undefined>;
  open(id: string): void;
}

export async function showRecent(documents: Documents): Promise<void> {
  const { storage, shownId, open } = documents;
  const [rows, locked] = await Promise.all([listRows(documents), lockedElsewhere()]);
  // A second click can come before the first has its dialog.
  if (document.querySelector(".recent")) return;
  const dialog = element("dialog", "");
  const close = button("quiet", "Close", () => dialog.close());

  const item = (row: Row): HTMLElement => {
    const [head] = row;
    const name = head.settings.name || "Untitled";
    const isShown = row.some(({ id }) => id === shownId);
    const place = isShown ? "in this tab" : row.some(({ id }) => locked.has(id)) ? "in another tab" : undefined;
    const opener = button("open", "", () => {
      dialog.close();
      if (!isShown) open((row.find(({ id }) => !locked.has(id)) ?? head).id);
    });
    opener.append(element("strong", "", name), element("span", "note", details(head)), element("code", "", head.excerpt));
    const entry = element("li", "", opener);
    const remove = async (): Promise<boolean> => {
      const isRemoved = (await Promise.all(row.map(({ id }) => storage.remove(id)))).every(Boolean);
      if (isRemoved) entry.remove();
      close.focus();
      return isRemoved;
    };
    entry.append(place ? badge(place) : removeButton(name, remove));
    return entry;
  };

  dialog.ariaLabel = TITLE;
  dialog.append(element("header", "", element("h2", "", TITLE), close), element("ul", "recent", ...rows.map(item)), element("p", "note", ABOUT));
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

async function listRows({ storage, contents }: Documents): Promise<Row[]> {
  const alike = new Map<string, Head[]>();
  const heads = await storage.recent();
  const likeness = (head: Head): string => JSON.stringify([head.length, head.settings]);
  for (const head of heads) alike.set(likeness(head), [...(alike.get(likeness(head)) ?? []), head]);

  const rows = new Map<string, Row>();
  for (const head of heads) {
    // Texts are read only where nothing else tells two documents apart.
    const key = (alike.get(likeness(head))?.length === 1 ? undefined : await contents(head.id)) ?? head.id;
    const row = rows.get(key);
    rows.set(key, row ? [...row, head] : [head]);
  }
  return [...rows.values()];
}

/** A document's lock ends in its id. */
async function lockedElsewhere(): Promise<Set<string>> {
  try {
    // A lock that only this page can hold tells which client it is.
    const probe = `spvlab probe ${crypto.randomUUID()}`;
    const { held = [] } = await navigator.locks.request(probe, () => navigator.locks.query());
    const self = held.find(({ name }) => name === probe)?.clientId;
    return new Set(held.filter(({ clientId }) => clientId !== self).map(({ name = "" }) => name.slice(name.lastIndexOf(" ") + 1)));
  } catch {
    return new Set();
  }
}

function details({ time, length, settings }: Head): string {
  const passes = settings.passes.filter((pass) => pass.enabled).length;
  const when = time < 1 ? "from spvlab 0.2" : new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "medium" });
  const options = (settings.options ?? []).map((option) => ` --${option}`).join("");
  return `${when} · ${length.toLocaleString("en")} ${length === 1 ? "character" : "characters"} · ${passes} ${passes === 1 ? "pass" : "passes"}${options}`;
}

/** Removing can't be undone, so it takes a second press, which a double click is not. */
function removeButton(name: string, remove: () => Promise<boolean>): HTMLElement {
  const ask = (text: string): void => void ([remover.textContent, remover.ariaLabel] = [text, `${text}: ${name}`]);
  const remover = button("quiet", "", async ({ detail }) => {
    if (remover.textContent === "Remove") ask("Remove for good");
    else if (detail < 2 && !(await remove())) remover.replaceWith(badge("in another tab"));
  });
  remover.onblur = () => ask("Remove");
  ask("Remove");
  return remover;
}

function badge(text: string): HTMLElement {
  return element("span", "badge", text);
}

function button(className: string, text: string, onclick: (event: MouseEvent) => unknown): HTMLElement {
  return Object.assign(element("button", className, text), { onclick });
}

function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className: string, ...children: (Node | string)[]): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
