import type { Locator } from "@playwright/test";

import { example, expect, test } from "./lab";

const pixel = (canvas: Locator, share: number) =>
  canvas.evaluate((it: HTMLCanvasElement, at) => [...it.getContext("2d").getImageData(it.width * at, it.height * at, 1, 1).data], share);

test("every pass gets a validity mark and a behaviour mark", async ({ lab, page }) => {
  await lab.checked();
  const rows = page.getByTestId("pass");
  await expect(rows.locator("[data-outcome=good]")).toHaveCount(2 * (await rows.count()));
  await expect(lab.pass("ssa-rewrite").getByTestId("behaviour")).toHaveAccessibleName("Behaviour: Same, proved");
  await expect(page.getByTestId("first-failure")).toBeHidden();
});

test("an invalid module is marked on its line, and can be read, diffed and shared", async ({ lab, stranger, page }) => {
  const source = (await example("loop-and-branch")).replace("OpIEqual %bool", "OpIEqual %uint");
  const line = source.split("\n").findIndex((text) => text.includes("OpIEqual")) + 1;
  await lab.replaceSource(source);
  await page.getByRole("list", { name: "Errors" }).getByRole("button", { name: new RegExp(`^${line}:.*OpIEqual`) }).click();
  await expect(page.locator(".cm-activeLine .cm-lintRange-error").first()).toContainText("%even");
  await expect(lab.diff).toContainText("OpPhi");

  await page.getByTestId("first-failure").click();
  await expect(lab.currentStep()).toHaveText("Input");
  await expect(lab.diff.locator(".selected")).toContainText("OpIEqual %uint");
  await stranger.visit(await lab.share());
  await expect(stranger.graph).toContainText("OpIEqual %uint");
  await expect(stranger.page.getByTestId("first-failure")).toContainText("the input is invalid");
});

test("a module that no pass can edit is still graphed, and says why", async ({ lab, page }) => {
  await lab.replaceSource((await example("loop-and-branch")).replace("OpStore %n %up", "OpStore %n %upp"));
  await expect(page.getByText(/passes cannot run.*%upp/)).toBeVisible();
  await expect(page.getByRole("list", { name: "Errors" })).toContainText("did you mean %up?");
  await expect(lab.graph).toContainText("OpStore %n %upp");
});

test("a module that the validator can't judge is not called valid", async ({ lab, page }) => {
  const source = (await example("loop-and-branch"))
    .replace("OpCapability Shader", 'OpCapability Shader\nOpExtension "SPV_EXT_newer_than_the_grammar"')
    .replace("OpStore %n %up", "OpUnknown(65000, 2) %up\nOpStore %n %up");
  await lab.replaceSource(source);
  await expect(page.getByTestId("validity").first()).toHaveAccessibleName(/Not validated/);
});

test("the Run view runs edited inputs, and a link keeps them", async ({ lab, stranger, page }) => {
  await lab.press("Run");
  const field = page.getByRole("textbox", { name: "data: uint" });
  const output = (it = page) => it.getByRole("row", { name: /data: uint/ }).getByRole("cell");
  await field.fill("27");
  await field.press("Enter");
  // The Collatz sequence from 27 is known to take 111 steps.
  await expect(output()).toHaveText(["111", "111"]);
  await stranger.visit(await lab.share());
  await expect(output(stranger.page)).toHaveText(["111", "111"]);

  await field.fill("many");
  await field.press("Enter");
  await expect(page.getByRole("alert").filter({ hasText: "data: uint can't hold many" })).toBeVisible();
  await page.getByText("As JSON").click();
  await page.getByLabel("Inputs as JSON").fill('{"buffers": [{"set": 0, "binding": 0, "words": [8]}]}');
  await page.getByLabel("Inputs as JSON").blur();
  await expect(output()).toHaveText(["3", "3"]);
  await expect(field).toHaveValue("8");
  await lab.press("Generate others");
  await expect(field).not.toHaveValue("8");
});

test("a fragment shader is drawn the same before and after a sound pass", async ({ lab, page }) => {
  await lab.chooseExample("A fragment shader");
  await expect(page.getByRole("img", { name: "No difference" })).toBeVisible();
  const picture = page.getByRole("img", { name: "After" });
  await expect.poll(async () => (await pixel(picture, 0.5))[2]).toBeGreaterThan(250);
  expect((await pixel(picture, 0))[2]).toBeLessThan(90);
});

test("the wrong pass is labelled and caught, and the pictures show the damage", async ({ lab, page }) => {
  await lab.chooseExample("Catching a miscompile");
  const wrong = lab.pass("broken-store-cache");
  await expect(wrong).toContainText("wrong");
  await lab.press("Input");
  await lab.press("Diff");
  await page.getByTestId("first-failure").click();
  await expect(lab.currentStep()).toContainText("broken-store-cache");
  await expect(wrong.getByTestId("validity")).toHaveAttribute("data-outcome", "good");
  await expect(wrong.getByTestId("behaviour")).toHaveAttribute("data-outcome", "bad");
  await expect(page.locator(".differs").first()).toContainText(/color: vec4.*1\.0.*0\.25/);
  await expect(page.locator(".verdict[data-outcome=bad]")).toContainText("Different: color");

  await expect(page.getByText(/It goes wrong at rewrite \d+ of \d+: .*%red/)).toBeVisible();

  const difference = page.getByRole("img", { name: /^Difference: [\d,]+ pixels/ });
  await expect.poll(async () => (await pixel(difference, 0.5))[0]).toBe(255);
  expect(await pixel(difference, 0)).toEqual([0, 0, 0, 255]);

  await wrong.getByRole("button").first().focus();
  await lab.run(() => page.keyboard.press("Space"));
  await lab.checked();
  await expect(lab.currentStep()).toBeFocused();
  await expect(page.locator("[data-outcome=bad]")).toHaveCount(0);
});

test("a check that hangs holds up neither views nor later checks", async ({ lab, page }) => {
  await lab.checked();
  for (const worker of page.workers()) await worker.evaluate('if (name === "Checker") onmessage = () => { for (;;); }; 0');
  await lab.run(() => lab.pass("merge-blocks").getByRole("checkbox").uncheck());
  await expect(lab.pass("ssa-rewrite").getByTestId("validity")).toHaveAttribute("data-outcome", "pending");
  await lab.run(() => lab.press("All on"));
  await expect(lab.pass("ssa-rewrite").getByTestId("behaviour")).toHaveAttribute("data-outcome", "good");
});

test("the rounding of an inexact pass is expected, and no failure", async ({ lab, page }) => {
  await lab.chooseExample("Inexact float algebra");
  await lab.checked();
  await expect(lab.pass("fold-float-algebra").getByTestId("behaviour")).toHaveAccessibleName(/Expected/);
  await expect(page.getByTestId("first-failure")).toBeHidden();
});
