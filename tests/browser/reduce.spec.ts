import { readFile } from "node:fs/promises";

import type { Page } from "@playwright/test";

import { type Lab, example, expect, test } from "./lab";

const pane = (page: Page) => page.getByTestId("reduction");

const finished = (page: Page) => expect(pane(page)).toHaveAttribute("data-phase", "done", { timeout: 60_000 });

/** The number of instructions in the row with this name. */
async function size(page: Page, row: string): Promise<number> {
  const text = await page.locator(".step.end:visible", { hasText: row }).locator(".size").innerText();
  return Number(text.replace(/\D/g, ""));
}

/** A generated program, under the wrong pass and then the whole default recipe. */
async function openLargeMiscompile(lab: Lab): Promise<void> {
  await lab.open("generated.spvasm", await readFile(new URL("generated.spvasm", import.meta.url)));
  await lab.press("Edit");
  await lab.typeFlags("--broken-store-cache -O");
  await lab.press("Edit");
  await expect(lab.pass("broken-store-cache").getByTestId("behaviour")).toHaveAttribute("data-outcome", "bad");
}

test("a large miscompile shrinks to one pass and a few instructions, and its link shows it", async ({ lab, stranger, page }) => {
  await openLargeMiscompile(lab);
  expect(await page.getByTestId("pass").count()).toBeGreaterThan(10);
  await page.getByTestId("reduce").click();
  await expect(page.getByLabel("The passes change behaviour")).toBeChecked();
  const start = Date.now();
  await lab.press("Start");
  await finished(page);
  console.log(`reduced ${await size(page, "Input")} to ${await size(page, "Result")} instructions in ${Date.now() - start} ms`);
  expect(await size(page, "Input")).toBeGreaterThanOrEqual(1000);
  expect(await size(page, "Result")).toBeLessThan(50);
  await expect(pane(page).getByRole("img", { name: /Instructions left/ })).toBeVisible();

  await stranger.visit(await lab.share());
  await expect(stranger.page.getByTestId("pass")).toHaveCount(1);
  expect(await size(stranger.page, "Input")).toBe(await size(page, "Result"));
  await expect(stranger.currentStep()).toContainText("broken-store-cache");
  await expect(stranger.page.getByTestId("first-failure")).toContainText("broken-store-cache changes behaviour");
});

test("one click beside a failed mark reduces, each step has its views, and replacing can be undone", async ({ lab, page }) => {
  await lab.chooseExample("Catching a miscompile");
  await lab.run(() => lab.type("; mine\n"));
  const before = await size(page, "Input");
  await lab.pass("broken-store-cache").getByTestId("reduce-failure").click();
  await finished(page);

  await pane(page).getByRole("button", { name: "Input", exact: true }).click();
  await page.keyboard.press("ArrowDown");
  await expect(lab.diff.locator(".removed").first()).toBeVisible();
  await expect(lab.graph).toContainText("OpBranchConditional");

  await lab.run(() => lab.press("Replace the input"));
  await expect(pane(page)).toBeHidden();
  expect(await size(page, "Input")).toBeLessThan(before);
  await expect(page.getByTestId("first-failure")).toContainText("changes behaviour");
  await lab.openRecent("; mine");
  expect(await size(page, "Input")).toBe(before);
});

test("an invalid input shrinks to its error", async ({ lab, page }) => {
  await lab.replaceSource((await example("loop-and-branch")).replace("OpStore %n %up", "OpStore %n %upp"));
  await page.getByTestId("reduce-failure").first().click();
  await finished(page);
  expect(await size(page, "Result")).toBeLessThan(20);
  await expect(lab.diff).toContainText("%upp");
});

test("Stop works on a stuck search, and keeps what there is", async ({ lab, page }) => {
  // The worker gives its first answer, which is the input, and then hangs.
  await page.route("**/worker.js", async (route) => {
    const hang = 'if (name === "Reducer") { const post = postMessage; self.postMessage = (it) => { post(it); for (;;); }; }';
    await route.fulfill({ contentType: "text/javascript", body: hang + (await (await route.fetch()).text()) });
  });
  await page.getByTestId("reduce").click();
  await page.getByLabel("Input matches").fill("OpIMul");
  await page.getByLabel("Input matches").press("Enter");
  await expect(pane(page).getByRole("button", { name: "Result", exact: true })).toBeVisible();
  await lab.press("Stop");
  await expect(pane(page)).toHaveAttribute("data-phase", "stopped");

  await page.unrouteAll();
  await page.getByText("What must stay true").click();
  await lab.press("Start again");
  await finished(page);
  expect(await size(page, "Result")).toBeLessThan(15);
});

test("loop to selection is marked as changing behaviour", async ({ lab }) => {
  await lab.chooseExample("A loop becomes a selection");
  await expect(lab.pass("loop-to-selection")).toContainText("changes behaviour");
  await expect(lab.diff).toContainText("OpSelectionMerge");
});
