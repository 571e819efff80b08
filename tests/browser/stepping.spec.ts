// The Debug and Watch views, in the editor, the listing and the graph.

import AxeBuilder from "@axe-core/playwright";

import { expect, test } from "./lab";

test("a pixel is stepped through, with breakpoints in the source, the code and the graph", async ({ blank, page }) => {
  const lab = await blank.visit();
  await lab.press("Input");
  await lab.press("Run");
  const picture = page.getByRole("img", { name: "Input" });
  const { width } = await picture.boundingBox();
  await picture.click({ position: { x: width / 4 + 0.5, y: width / 2 } });
  await expect(page.getByLabel("Pixel x")).toHaveValue(/^(39|40)$/);
  const player = page.getByTestId("player");
  await expect(player).toContainText("4 of the quad's 4");

  const line = page.locator(".cm-line", { hasText: "float angle" });
  const [gutter, row] = await Promise.all([page.locator(".cm-gutter.breakpoints").boundingBox(), line.boundingBox()]);
  await page.mouse.click(gutter.x + 5, row.y + 8);
  await lab.press("On to a breakpoint, or the end");
  await lab.press("On to a breakpoint, or the end");
  await expect(line).toHaveAttribute("data-value", "angle = 2.094");
  await expect(line).toHaveClass(/current/);
  await expect(player).toContainText("iteration 2 of loop");
  await expect(lab.diff.locator(".current .value")).toHaveText("2.094");
  await expect(lab.graph.locator(".marks-layer")).toContainText("entered 2 times");
  await expect(lab.graph.locator(".taken.tone-pending")).toHaveCount(1);

  await lab.press("Clear breakpoints");
  await lab.diff.locator(".line", { hasText: "distance(" }).locator(".sign").click();
  await lab.graph.locator("[data-inst]", { hasText: "tint = " }).click({ position: { x: 1, y: 5 } });
  await expect(lab.diff.locator(".breakpoint")).toHaveCount(2);
  for (const text of ["distance(", "tint = "]) {
    await lab.diff.press(">");
    await expect(lab.diff.locator(".current")).toContainText(text);
  }
  const { violations } = await new AxeBuilder({ page }).include(".result").analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical").map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
});

test("one click goes from a difference to the first value where the runs part", async ({ lab, page }) => {
  await lab.chooseExample("Catching a miscompile");
  await lab.press("Output");
  await lab.press("Step to where they part");
  await expect(page.getByTestId("player-note")).toContainText("The runs first part at %green");
  await expect(lab.diff.locator(".current .value.tone-bad")).toHaveCount(2);
  await expect(lab.currentStep()).toContainText("broken-store-cache");
});

test("an analysis plays on the graph, and a history leads to its rewrite", async ({ lab, page }) => {
  await lab.pass("ssa-rewrite").locator(".name").click();
  await lab.press("Watch");
  await lab.press("Play");
  await expect(page.getByTestId("player")).toContainText("iterated frontier");
  await lab.press("On to a breakpoint, or the end");
  await expect(lab.graph.locator(".marks-layer")).toContainText("phi %steps_phi %n_phi");

  await lab.find("%s0 = OpLoad");
  await lab.press("rewrite 2");
  await expect(page.getByText("Rewrite 2 of 2")).toBeVisible();
  await expect(lab.diff.locator(".removed.selected")).toContainText("%s0");
});
