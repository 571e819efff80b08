// What the history's headline and the Compare view claim.

import { readFileSync } from "node:fs";

import { expect, test } from "./lab";
import { compiled, logOf, pageCase } from "./modules";

test("a history's headline names the pass that removed the variable itself", async ({ lab, page }) => {
  await lab.open("history.frag", pageCase("history.frag"));
  await lab.press("Input");
  await lab.press("Search");
  for (const variable of ["s", "i", "lim"]) {
    await page.getByRole("search").getByRole("textbox").fill(`%${variable} = OpVariable`);
    await expect(lab.selection.locator(".subject")).toContainText(`%${variable} =`);
    await expect(lab.selection.locator(".history summary")).toHaveText("History: removed by ssa-rewrite");
  }
});

test("Compare tells SPIR-V versions apart, and says when one is a guess", async ({ lab, page }) => {
  const old = readFileSync(compiled("sum.comp", "--target-env", "spirv1.4"));
  const newer = Buffer.from(old);
  newer.writeUInt32LE(0x10600, 4);
  const pin = async (name: string, buffer: Buffer) => {
    await page.getByTestId("pin-file").setInputFiles({ name, mimeType: "application/octet-stream", buffer });
    await expect(page.getByRole("row", { name: /Pinned/ })).toContainText(name);
    await lab.press("Input");
  };
  await lab.open("old.spv", old);
  await lab.press("Compare");
  await pin("copy.spv", old);
  await expect(page.getByTestId("parting")).toContainText("The two modules are the same.");
  await pin("newer.spv", newer);
  await expect(page.getByTestId("parting")).toHaveText("The versions differ. Pinned: SPIR-V 1.6. Yours: SPIR-V 1.4.");
  await expect(page.getByText("No instruction differs.")).toBeVisible();

  await lab.open("newest.spv", newer);
  await pin("opt.log", logOf(newer));
  await expect(page.getByTestId("parting")).toContainText(/Pinned: SPIR-V 1\.\d at a guess.*Yours: SPIR-V 1\.6/);
});
