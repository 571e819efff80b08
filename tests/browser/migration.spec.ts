// stored-by-0.2.0.json is all that the build of that release stored, in the first of two tabs.
// Never edit it.

import { readFileSync } from "node:fs";

import { type Lab, expect, siteUrl, test } from "./lab";
import { padded } from "./storage";

const OLD = JSON.parse(readFileSync(new URL("stored-by-0.2.0.json", import.meta.url), "utf8"));
const DRAFT = "spvlab draft /sub/path/";
const tabDraft = { ...JSON.parse(OLD.sessionStorage[DRAFT]), view: JSON.parse(OLD.sessionStorage[`${DRAFT} view`]) };
const lastDraft = OLD.keyval[DRAFT];
const replaced = OLD.keyval[`${DRAFT} aside`];

async function seed({ page }: Lab, stored): Promise<void> {
  await page.goto(`${siteUrl()}licenses/`);
  await page.evaluate(async (stored) => {
    Object.assign(localStorage, stored.localStorage);
    Object.assign(sessionStorage, stored.sessionStorage);
    const opening = indexedDB.open("keyval-store");
    opening.onupgradeneeded = () => opening.result.createObjectStore("keyval");
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const transaction = opening.result.transaction("keyval", "readwrite");
    for (const [key, value] of Object.entries(stored.keyval)) transaction.objectStore("keyval").put(value, key);
    await new Promise((resolve) => (transaction.oncomplete = resolve));
  }, stored);
}

/** A link adds the engine's version and the output's digest. */
async function expectWhole(lab: Lab, session): Promise<void> {
  expect({ ...(await lab.session()), engine: "", digest: "" }).toMatchObject(session);
}

test("all that 0.2.0 stored opens whole, and is taken over once", async ({ blank, page }) => {
  await seed(blank, OLD);
  const lab = await blank.visit();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(22, 24, 29)");
  await expectWhole(lab, tabDraft);
  await lab.run(() => lab.type("; today\n"));
  await lab.reload();
  await expect(lab.editor).toContainText("; today; first tab");

  for (const session of [lastDraft, ...replaced]) {
    const rows = await lab.recent();
    await expect(rows).toHaveCount(4);
    await lab.run(() => rows.filter({ hasText: "from spvlab 0.2" }).first().getByRole("button").first().click());
    await expectWhole(lab, session);
  }
});

test("a new tab starts from the last draft, and an old tab still brings its own later", async ({ blank }) => {
  await seed(blank, OLD);
  const fresh = await blank.newTab();
  await expectWhole(fresh, lastDraft);
  await expectWhole(await blank.visit(), tabDraft);
  await expect(await fresh.recent()).toHaveCount(4);
});

test("a draft that was too large for its tab opens with the tab's view", async ({ blank }) => {
  const large = { ...tabDraft, source: await padded("large", 6e6) };
  const sessionStorage = { [`${DRAFT} view`]: OLD.sessionStorage[`${DRAFT} view`] };
  await seed(blank, { sessionStorage, keyval: { [DRAFT]: { ...large, view: lastDraft.view } } });
  const { source, view } = await (await blank.visit()).session();
  expect(source === large.source).toBe(true);
  expect(view).toMatchObject(tabDraft.view);
});

test("what 0.2.0 stored stays there until it is stored anew", async ({ blank, page }) => {
  await seed(blank, OLD);
  await page.addInitScript(() => {
    IDBObjectStore.prototype.put = Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  const lab = await blank.visit();
  await expect(page.getByText(/storage is full/)).toBeVisible();
  await lab.press("Dismiss");
  await expectWhole(lab, tabDraft);
  await expect(await (await lab.newTab()).recent()).toHaveCount(3);
  expect(await page.evaluate(() => ({ ...sessionStorage }))).toEqual(OLD.sessionStorage);
});
