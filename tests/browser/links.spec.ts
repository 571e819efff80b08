import { readFileSync, readdirSync } from "node:fs";

import { expect, siteUrl, test } from "./lab";

test("a link opens on the same view for someone else", async ({ lab, stranger, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await lab.run(() => lab.type("; größe ✓\n"));
  await lab.run(() => lab.pass("merge-blocks").getByRole("checkbox").uncheck());
  await page.getByLabel("Side by side").check();
  await lab.press("Before");
  await lab.diff.locator(".removed", { hasText: "%n0 = OpLoad" }).click();
  const link = await lab.share();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(link);

  await stranger.visit(link);
  await expect(stranger.editor).toContainText("; größe ✓");
  await expect(stranger.currentStep()).toHaveText("ssa-rewrite");
  await expect(stranger.pass("merge-blocks").getByRole("checkbox")).not.toBeChecked();
  await expect(stranger.diff.locator(".pair .selected")).toContainText("%n0 = OpLoad");
  await expect(stranger.graph.locator(".selected")).toBeInViewport();
  expect((await stranger.download()).bytes).toEqual((await lab.download()).bytes);
});

test("an edit after sharing outlives a reload, and the link can be followed back", async ({ lab, page }) => {
  const link = await lab.share();
  await lab.press("Output");
  await lab.reload();
  await expect(lab.currentStep()).toHaveText("Output");
  await lab.share();
  await lab.type("; later\n");
  await expect(page).toHaveURL(siteUrl());
  await page.reload();
  await expect(lab.editor).toContainText("; later");

  await lab.run(() => page.goto(link));
  await expect(lab.editor).not.toContainText("; later");
  await lab.run(() => page.goBack());
  await expect(lab.editor).toContainText("; later");
});

test("work that a link replaced is still there after a toggle and a reload", async ({ lab, page }) => {
  const link = await lab.share();
  await lab.run(() => lab.type("; mine\n"));
  await lab.run(() => page.goto(link));
  await lab.run(() => lab.pass("ccp").getByRole("checkbox").uncheck());
  await page.reload();
  await lab.settled();
  await lab.openRecent("; mine");
  await expect(lab.editor).toContainText("; mine");
});

test("a damaged link names the cause and leaves the work alone", async ({ lab, page }) => {
  const link = await lab.share();
  await lab.type("; mine\n");
  await page.goto("about:blank");
  await lab.visit(link.slice(0, -40), "error");
  await expect(page.getByRole("alert")).toContainText("cut short");
  await expect(lab.editor).toContainText("; mine");
  await expect(lab.diff).toContainText("OpPhi");

  await lab.chooseExample("Forwarding stores");
  await page.goto(link.slice(0, -80));
  await lab.settled("error");
  await page.goBack();
  await expect(page).toHaveURL(siteUrl());
  await lab.reload();
  await expect(page.getByText("store-cache.spvasm", { exact: true })).toBeVisible();
});

const fixtures = new URL("../links/", import.meta.url);
for (const file of readdirSync(fixtures).filter((name) => name.endsWith(".link"))) {
  test(`the released link ${file} still opens`, async ({ blank }) => {
    const read = (name: string) => readFileSync(new URL(name, fixtures), "utf8").trim();
    const { name, passes, view } = JSON.parse(read(file.replace(".link", ".json")));
    await blank.visit(`${siteUrl()}#${read(file)}`);
    await expect(blank.page.getByText(name, { exact: true })).toBeVisible();
    await expect(blank.page.getByTestId("pass")).toHaveCount(passes.length);
    await expect(blank.page.getByText("unknown", { exact: true })).toHaveCount(0);
    await expect(blank.currentStep()).toContainText(view ? passes[view.step.pass].name : "Output");
  });
}

test("an edit is safe at once, while the page has yet to hear of it", async ({ lab, stranger }) => {
  await lab.run(() => lab.pass("merge-blocks").getByRole("checkbox").uncheck());
  await stranger.visit(await lab.share());
  for (const visitor of [lab, stranger]) {
    await visitor.stopWaiting();
    // With a clock that races, Yew yields to a timer after its next task, and that timer never fires.
    await visitor.page.evaluate(() => {
      let now = Date.now();
      Date.now = () => (now += 20);
      window.setTimeout = () => 0;
    });
    await visitor.press("Before");
    await visitor.type("; later\n");
    await visitor.page.reload();
    await expect(visitor.editor).toContainText("; later");
    await expect(visitor.pass("merge-blocks").getByRole("checkbox")).not.toBeChecked();
  }
});
