// The keyboard keeps working as elements come and go.

import { expect, test } from "./lab";

test("the focus outlives a search, a fold and a history entry", async ({ lab, page }) => {
  const field = page.getByRole("search").getByRole("textbox");
  await lab.find("%n0 = OpLoad");
  await lab.diff.press("/");
  await expect(field).toBeFocused();
  await expect(field).toHaveValue("%n0 = OpLoad");
  await page.keyboard.press("Escape");
  await expect(lab.diff).toBeFocused();

  await lab.diff.locator(".fold").first().press("Enter");
  await expect(lab.diff).toBeFocused();

  await lab.selection.getByRole("button", { name: "ssa-rewrite", exact: true }).press("Enter");
  await lab.settled();
  await page.keyboard.press("/");
  await expect(field).toBeFocused();
  await lab.selection.getByRole("button", { name: "Clear the selection" }).press("Enter");
  await expect(lab.diff).toBeFocused();
});

test("Enter adds a pass with its argument, and undo brings a pass back and leaves the flags alone", async ({ lab, page }) => {
  const passes = page.getByTestId("pass");
  await lab.press("Edit");
  await lab.typeFlags("--ssa-rewrite --ccp");
  await lab.press("Add…");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Search the passes").fill("--set-spec-const-default-value");
  const argument = dialog.getByLabel("Argument of set-spec-const-default-value");
  await argument.fill('"0:1 1:2"');
  await lab.run(() => argument.press("Enter"));
  await expect(dialog).toBeHidden();
  await expect(lab.flags).toHaveValue(/0:1 1:2/);
  const flags = await lab.flags.inputValue();

  await lab.run(() => lab.currentStep().press("Delete"));
  await expect(passes).toHaveCount(2);
  await expect(page.getByRole("button", { name: /^Bring back set-spec/ })).toBeVisible();
  await lab.run(() => page.keyboard.press("ControlOrMeta+z"));
  await expect(passes).toHaveCount(3);
  await lab.diff.press("ControlOrMeta+z");
  await expect(lab.flags).toHaveValue(flags);
  await expect(lab.diff).toBeFocused();
});
