import { expect, test } from "./lab";

test("draws a function before a pass, after it, or both", async ({ lab }) => {
  await expect(lab.graph.locator(".block")).toHaveCount(8);
  await expect(lab.graph.locator(".added")).toHaveText([/OpPhi/, /OpPhi/, /OpPhi/]);
  await lab.press("Before");
  await expect(lab.graph.locator(".removed").first()).toContainText("OpVariable");
  await expect(lab.graph).not.toContainText("OpPhi");
  await lab.press("Both");
  await expect(lab.graph.locator(".block")).toHaveCount(16);
});

test("tells the kinds of edge apart", async ({ lab }) => {
  const edges = (kind: string) => lab.graph.locator(`.edge.${kind}`);
  await expect(edges("true")).toHaveText(["T", "T"]);
  await expect(edges("false")).toHaveText(["F", "F"]);
  await expect(edges("back")).toHaveCount(1);
  await expect(edges("merge")).toHaveCount(2);
  await expect(edges("continue")).toHaveCount(1);

  await lab.chooseExample("A switch on a constant");
  await lab.press("Before");
  await expect(edges("case")).toHaveText(["0", "1,2", "default"]);
});

test("shares its selection with the diff, across functions", async ({ lab, page }) => {
  await lab.graph.getByText("OpReturn").click();
  await expect(lab.diff.locator(".selected")).toHaveText(/OpReturn/);
  await expect(lab.diff.locator(".selected")).toBeInViewport();

  await lab.chooseExample("Inlining an early return");
  await lab.press("Input");
  await expect(lab.graph).toContainText("OpFunctionCall");
  await lab.diff.locator(".line", { hasText: "%over = " }).click();
  await expect(lab.graph).toContainText("OpReturnValue");
  await expect(lab.graph.locator(".selected")).toHaveCount(1);
  await page.getByRole("combobox", { name: "Function" }).selectOption({ label: "%main" });
  await expect(lab.graph).toContainText("OpFunctionCall");
});

test("pans, zooms and fits, by pointer and by keyboard", async ({ lab, page }) => {
  const entry = () => lab.graph.locator(".block .body").first().evaluate((it) => it.getBoundingClientRect().toJSON());
  const start = await entry();
  await page.mouse.move(start.x + 20, start.y + 30);
  await page.mouse.down();
  await page.mouse.move(start.x + 70, start.y + 130);
  await page.mouse.up();
  await expect.poll(async () => Math.round((await entry()).y - start.y)).toBe(100);
  await expect(lab.selection).toBeHidden();

  await page.keyboard.press("+");
  await lab.press("Zoom in");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("ArrowRight");
  await expect.poll(async () => (await entry()).width / start.width).toBeCloseTo(1.25 ** 2, 1);
  await lab.press("Fit the graph");
  for (const block of await lab.graph.locator(".block").all()) await expect(block).toBeInViewport({ ratio: 1 });
});
