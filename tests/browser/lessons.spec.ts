import { expect, siteUrl, test } from "./lab";

test("every page of every lesson opens on a live view, and the visitor's work comes back", async ({ lab, page }) => {
  await lab.run(() => lab.type("; mine\n"));
  await lab.press("Lessons");
  const entries = page.getByRole("dialog").getByRole("listitem");
  await expect(entries.nth(9)).toBeVisible();
  const count = await entries.count();
  await lab.run(() => entries.first().click());

  const [bar, titles] = [page.getByRole("region", { name: "Lesson" }), new Set()];
  for (;;) {
    await expect(bar).toContainText("Try it:");
    await expect(lab.graph).toContainText("Op");
    titles.add((await bar.getByRole("heading").innerText()).replace(/\d+ of \d+/, ""));
    if (await bar.getByText("Finish").isVisible()) break;
    await lab.run(() => bar.getByRole("button", { name: /^Next/ }).click());
  }
  expect(titles.size).toBe(count);
  await lab.run(() => lab.type("; a try\n"));
  await page.reload();
  await expect(bar).toContainText("3 of 3");
  await lab.share();
  await lab.press("Close the lesson");
  await expect(page).toHaveURL(siteUrl());
  await expect(lab.editor).toContainText("; mine");
});

test("a lesson has an address, and stays open while the reader tries things", async ({ blank, page }) => {
  const lab = await blank.visit(`${siteUrl()}?lesson=order`);
  await expect(lab.selection).toContainText("%terms");
  await lab.run(() => lab.pass("loop-unroll").getByRole("checkbox").uncheck());
  await expect(page.getByRole("region", { name: "Lesson" })).toContainText("Why order matters");
  await lab.visit(`${siteUrl()}?lesson=nothing`, "error");
  await expect(page.getByRole("alert")).toContainText('no lesson called "nothing"');
});

test("an embedded lesson offers no Reduce, and leads to the same page in the whole playground", async ({ blank, page }) => {
  const lab = await blank.visit(`${siteUrl()}?embed&lesson=miscompile&page=3`);
  await lab.checked();
  await expect(page.getByTestId("reduce-failure").first()).toBeAttached();
  await expect(page.getByRole("button", { name: "Reduce", exact: true })).toHaveCount(0);
  await lab.visit(await page.getByRole("link", { name: "Open in spvlab" }).getAttribute("href"));
  await expect(page.getByRole("region", { name: "Lesson" })).toContainText("3 of 3");
});

test("an embed is live in another page's frame, and keeps away from the documents", async ({ lab, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await lab.chooseExample("Forwarding stores");
  const code = await lab.copy("Copy embed code");
  await lab.chooseExample("Splitting a struct");

  await page.route("**/blog.html", (route) => route.fulfill({ contentType: "text/html", body: code }));
  await page.goto(`${siteUrl()}blog.html`);
  const frame = page.frameLocator("iframe");
  await expect(frame.getByTestId("diff")).toContainText("%c1 = OpLoad");
  await expect(frame.getByTestId("share")).toBeHidden();
  await frame.getByRole("checkbox", { name: "Run store-cache" }).uncheck();
  await expect(frame.getByText("This pass is switched off.")).toBeVisible();
  const whole = await frame.getByRole("link", { name: "Open in spvlab" }).getAttribute("href");

  await lab.visit();
  await expect(page.getByText("local-struct.spvasm", { exact: true })).toBeVisible();
  await lab.visit(whole.replace("#", "?embed=graph#"));
  await expect(lab.graph).toContainText("OpIMul");
  await expect(lab.diff).toBeHidden();
});
