import { Lab, example, expect, test } from "./lab";

test("runs again as one types", async ({ lab }) => {
  await lab.replaceSource((await example("loop-and-branch")).replaceAll("%more", "%again"));
  await expect(lab.diff).toContainText("%again = OpUGreaterThan");
  await expect(lab.editor.locator(".t-opcode").first()).toBeVisible();
});

test("an error is marked in place, and the last good result stays", async ({ lab, page }) => {
  await lab.run(() => lab.type("OpCapabilty Shader\n"), "error");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("OpCapabilty");
  await expect(page.getByRole("list", { name: "Errors" })).toContainText(/1:1.*did you mean OpCapability/);
  await expect(lab.diff).toContainText("OpPhi");
  await expect(page.getByTestId("download")).toBeDisabled();

  await page.keyboard.press("ArrowUp");
  await lab.run(() => page.keyboard.type(";"));
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
});

test("a reload loses no edit, even at once and with another tab open", async ({ lab, page, context }) => {
  await lab.pass("ssa-rewrite").getByRole("checkbox").uncheck();
  await lab.type("; first tab\n");
  await page.reload();
  await expect(lab.editor).toContainText("; first tab");
  await expect(lab.pass("ssa-rewrite").getByRole("checkbox")).not.toBeChecked();

  const other = await new Lab(await context.newPage()).visit();
  await other.type("; second tab\n");
  await other.page.reload();
  await page.reload();
  await expect(lab.editor).toContainText("; first tab");
  await expect(lab.editor).not.toContainText("; second tab");
});

test("a reload keeps the step on screen, and an edit's own view wins over an older one", async ({ lab, page }) => {
  await lab.run(() => lab.type("; mine\n"));
  await expect.poll(() => page.evaluate(() => JSON.stringify(sessionStorage))).toContain("; mine");
  await lab.pass("ccp").click();
  await page.reload();
  await expect(lab.currentStep()).toHaveText("ccp");
  await lab.chooseExample("Splitting a struct");
  await page.reload();
  await expect(lab.currentStep()).toHaveText("scalar-replacement");
});

test("a long draft is the tab's own, though another tab has stored a newer one", async ({ lab, page, context }) => {
  await lab.run(() => lab.type("; short\n"));
  await expect.poll(() => page.evaluate(() => JSON.stringify(sessionStorage))).toContain("; short");
  await lab.open("long.spvasm", `; first tab\n${await example("rings")}${`; ${"padding ".repeat(100)}\n`.repeat(400)}`);
  await expect.poll(() => page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("; short");
  await lab.pass("ccp").click();

  const other = await new Lab(await context.newPage()).visit();
  await expect(other.editor).toContainText("; first tab");
  await other.chooseExample("Splitting a struct");
  await other.page.reload();
  await page.reload();
  await expect(lab.editor).toContainText("; first tab");
  await expect(lab.currentStep()).toHaveText("ccp");
});

test("a draft too large for the tab's storage survives a reload", async ({ lab, page }) => {
  await lab.open("large.spvasm", (await example("rings")) + `; ${"padding ".repeat(100)}\n`.repeat(8000));
  await lab.run(() => lab.type("; kept\n"));
  // Until such a draft is written, the page has the browser ask before it leaves.
  const mayLeave = () => page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await expect.poll(mayLeave).toBe(true);
  await page.reload();
  await lab.settled();
  await expect(lab.editor).toContainText("; kept");
});

test("an example does not cost the visitor their work", async ({ lab, page }) => {
  await lab.run(() => lab.type("; mine\n"));
  await lab.chooseExample("Splitting a struct");
  await expect(lab.editor).not.toContainText("; mine");
  await page.getByRole("button", { name: /Back to your work/ }).click();
  await expect(lab.editor).toContainText("; mine");
});

test("undo stays within the document on screen", async ({ lab, page }) => {
  await lab.run(() => lab.type("; mine\n"));
  await lab.chooseExample("Splitting a struct");
  await lab.run(() => page.getByRole("button", { name: /Back to your work/ }).click());
  await lab.run(() => lab.type("; slip"));
  for (let count = 0; count < 8; count++) await page.keyboard.press("ControlOrMeta+z");
  await expect(lab.editor).toContainText(/^; mine/);
});

test("markup in names, strings and file names stays text", async ({ lab, page }) => {
  const markup = "<img src=x onerror=alert(1)></text><b>";
  const source = (await example("store-cache")).replace("OpDecorate", `OpName %main "${markup}"\nOpDecorate`);
  await lab.open(`${markup}.spvasm`.replace("/", ""), source.replace("OpReturn", `%s = OpString "<i>"\nOpReturn`));
  await lab.press("Input");
  await expect(lab.diff).toContainText(markup);
  await expect(lab.graph).toContainText('"<i>"');
  await expect(page.locator(".file-name")).toContainText("<img src=x");
  await expect(lab.main.locator("img[src=x], i")).toHaveCount(0);
});

test("an error on the last line stays in view, and after a reload no pass claims to have run", async ({ lab, page }) => {
  await lab.editor.focus();
  await page.keyboard.press("ControlOrMeta+End");
  await lab.run(() => page.keyboard.insertText("OpStroe %a"), "error");
  await expect(page.getByRole("list", { name: "Errors" })).toBeVisible();
  await expect(lab.editor.getByText("OpStroe")).toBeInViewport({ ratio: 0.9 });
  await page.reload();
  await lab.settled("error");
  await expect(lab.pass("ssa-rewrite")).toContainText("not run");
});
