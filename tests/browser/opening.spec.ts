// The first screen. `BLESS=1 npm test -- opening` writes the opening example's binary anew.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { command } from "../installs/tools";
import { firstLoad } from "./first-load";
import { expect, test } from "./lab";

const source = new URL("../../www/examples/glow.frag", import.meta.url);

test("it says what this is, and shows a shader with its code, cost and picture", async ({ blank, page }) => {
  const lab = await blank.visit();
  await lab.checked();
  await expect(page.getByTestId("welcome")).toContainText("Drop or open yours");
  await expect(lab.editor.locator(".cm-line").last()).toBeInViewport();
  await expect(page.getByTestId("cost-summary")).toContainText(/Estimated cost: from \d+ to \d+\. Costliest: line \d+/);
  const colours = await page.getByTestId("preview").locator("canvas").evaluate((it: HTMLCanvasElement) =>
    new Set(new Uint32Array(it.getContext("2d").getImageData(0, 0, it.width, it.height).data.buffer)).size);
  expect(colours).toBeGreaterThan(500);
  await expect(lab.diff).not.toContainText("OpType");
  await lab.press("Assembly");
  await expect(lab.graph).toContainText("OpPhi");
  await page.getByTestId("preview").click();
  await expect(page.getByTestId("run")).toBeVisible();
});

test("it needs no compiler, and the first engine has every pass that changes it", async ({ blank, page }) => {
  expect([...(await firstLoad(blank)).keys()].filter((url) => url.includes("/sources/"))).toEqual([]);
  const log = execFileSync(command, ["opt", "-O", "--diff", fileURLToPath(`${source}.spv`)], { encoding: "utf8" });
  const boxes = page.locator("[data-testid=pass][data-changed=true]").getByRole("checkbox");
  expect(await boxes.evaluateAll((all) => all.map((it) => it.ariaLabel))).toEqual(
    [...log.matchAll(/^=== pass \d+, ([\w=-]+)$/gm)].map(([, name]) => `Run ${name}`));
});

test("its binary is what the page's compiler makes of it", async ({ blank, page }) => {
  await page.addInitScript(() => {
    window.Worker = class extends Worker {
      constructor(url, options) {
        super(url, options);
        if (String(url).includes("/glsl/")) this.addEventListener("message", ({ data }) => Object.assign(window, { heard: data }));
      }
    };
  });
  const lab = await blank.visit();
  const compiler = await page.getByText(/^glslang [\d.]+/).textContent();
  await lab.open("glow.frag", `${readFileSync(source, "utf8")}\n`);
  await expect(page.getByText(/^glslang [\d.]+/)).toHaveText(compiler);
  const bytes = Buffer.from(await page.evaluate("[...heard.result.bytes]") as number[]);
  const binary = new URL(`${source}.spv`);
  if (process.env.BLESS) writeFileSync(binary, bytes);
  expect(readFileSync(binary).equals(bytes)).toBe(true);
});

test("idle passes share a row, and keep their toggles", async ({ blank, page }) => {
  const lab = await blank.visit();
  const inlining = lab.pass("inline-entry-points-exhaustive");
  await expect(inlining.getByText("inline-entry-points-exhaustive")).toBeHidden();
  await lab.run(() => inlining.getByRole("checkbox").uncheck());
  await expect(inlining.getByText("inline-entry-points-exhaustive")).toBeVisible();
  await page.getByRole("button", { name: /had nothing to do$/ }).first().click();
  await expect(page.locator(".step.folded")).toHaveCount(0);
  await lab.press("Fold idle passes");
  await expect(page.locator(".step.folded").first()).toBeVisible();
});
