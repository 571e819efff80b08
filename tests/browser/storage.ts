// The browser's storage, as tests of stored documents need it.

import type { BrowserContext, Page } from "@playwright/test";

import { example, siteUrl } from "./lab";

/** A module that starts with a comment, and is padded with more to about so many characters. */
export async function padded(comment: string, characters = 0): Promise<string> {
  return `; ${comment}\n${await example("loop-and-branch")}${`; ${"padding ".repeat(125)}\n`.repeat(characters / 1000)}`;
}

/** A page of the site's origin that is not spvlab. */
export async function plainPage(context: BrowserContext): Promise<Page> {
  const page = await context.newPage();
  await page.goto(`${siteUrl()}licenses/`);
  return page;
}

/** No write reaches the database during `action`, as on a busy disk. `blocker` is any page that stays open. */
export async function whileDatabaseIsBusy(blocker: Page, action: () => Promise<unknown>): Promise<void> {
  const blocking = await blocker.evaluateHandle(async () => {
    const opening = indexedDB.open("spvlab /sub/path/");
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const store = opening.result.transaction("documents", "readwrite").objectStore("documents");
    const blocking = { isOver: false };
    const keepBusy = () => blocking.isOver || (store.get(0).onsuccess = keepBusy);
    await new Promise((resolve) => (store.get(0).onsuccess = () => resolve(keepBusy())));
    return blocking;
  });
  await action();
  await blocking.evaluate((blocking) => void (blocking.isOver = true));
}
