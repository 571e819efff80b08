import { example, expect, test } from "./lab";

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

test("undo stays within the document on screen", async ({ lab, page }) => {
  await lab.run(() => lab.type("; mine\n"));
  await lab.chooseExample("Splitting a struct");
  await lab.openRecent("; mine");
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
