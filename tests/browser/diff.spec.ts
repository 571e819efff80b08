import { example, expect, test } from "./lab";

test("marks changed operands, unified and side by side", async ({ lab, page }) => {
  const line = lab.diff.locator(".line", { hasText: "OpUGreaterThan" });
  await expect(line.locator("del")).toHaveText("%n0");
  await expect(line.locator("ins")).toHaveCount(1);

  await page.getByLabel("Side by side").check();
  await expect(line).toHaveCount(2);
  await expect(line.first()).toHaveText("~%more = OpUGreaterThan %bool %n0 %one");
  await expect(line.last()).not.toContainText("%n0");
});

test("gives reasons in the diff and for the selected line", async ({ lab, page }) => {
  await expect(lab.diff.locator(".reason", { hasText: "%n0" })).toBeVisible();
  await page.getByLabel("Reasons").uncheck();
  await expect(lab.diff.locator(".reason")).toHaveCount(0);

  await lab.diff.locator(".removed", { hasText: "%n0 = OpLoad" }).click();
  await expect(lab.selection.getByRole("listitem")).toContainText(["%n0"]);
  await lab.selection.getByRole("button", { name: /Input line/ }).click();
  await expect(page.locator(".cm-activeLine")).toContainText("%n0 = OpLoad");
});

test("input against output leads to the pass that removed a line", async ({ lab }) => {
  await lab.press("Output");
  await lab.diff.locator(".removed", { hasText: "%steps = OpVariable" }).click();
  await lab.selection.getByText("Removed by ssa-rewrite").getByRole("button", { name: "ssa-rewrite" }).click();
  await expect(lab.currentStep()).toHaveText("ssa-rewrite");
  await expect(lab.diff.locator(".selected")).toContainText("%steps = OpVariable");
});

test("a fold opens, and the whole output has no removed lines", async ({ lab }) => {
  await expect(lab.diff).not.toContainText("OpCapability");
  await lab.diff.getByRole("button", { name: /unchanged/ }).first().click();
  await expect(lab.diff).toContainText("OpCapability Shader");

  await lab.press("Output");
  await lab.press("Module");
  await expect(lab.diff).toContainText("OpFunctionEnd");
  await expect(lab.diff.locator(".removed, .fold")).toHaveCount(0);
});

test("the keyboard moves the selection through the diff", async ({ lab, page }) => {
  await lab.diff.locator(".removed", { hasText: "%n = OpVariable" }).click();
  await page.keyboard.press("ArrowDown");
  await expect(lab.selection).toContainText("%steps = OpVariable");
  await page.keyboard.press("Escape");
  await expect(lab.selection).toBeHidden();
});

test("a long listing and a large graph are windowed", async ({ lab, page }) => {
  const blocks = Array.from({ length: 10_000 }, (_, at) => `OpBranch %b${at}\n%b${at} = OpLabel\n`);
  await lab.open("long.spvasm", (await example("loop-and-branch")).replace("OpReturn", `${blocks.join("")}OpReturn`));
  await lab.press("Input");
  await expect(lab.diff).toContainText("OpCapability");
  await lab.diff.evaluate((list) => (list.scrollTop = list.scrollHeight));
  await lab.diff.getByText("OpReturn").click();
  await expect(lab.graph.getByText("OpReturn")).toBeInViewport();
  expect(await page.locator(".line, .block").count()).toBeLessThan(500);

  await lab.graph.hover();
  await page.mouse.wheel(0, -20_000);
  await expect(lab.graph.getByText("OpReturn")).toHaveCount(0);
  await expect(lab.graph).toContainText(/OpBranch %b9[67]\d\d/);
});
