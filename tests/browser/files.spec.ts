import { example, expect, test } from "./lab";

test("downloads the output as a binary and as text, and opens either again", async ({ lab }) => {
  const [binary, text] = [await lab.download(), await lab.download("as text")];
  expect([binary.name, text.name]).toEqual(["loop-and-branch.opt.spv", "loop-and-branch.opt.spvasm"]);
  expect(binary.bytes.readUInt32LE()).toBe(0x07230203);
  expect(text.bytes.toString()).toContain("%more = OpUGreaterThan");

  await lab.run(() => lab.press("All off"));
  for (const bytes of [binary.bytes, Buffer.from(binary.bytes).swap32(), text.bytes]) {
    await lab.open("shader.bin", bytes);
    await expect(lab.graph).toContainText("OpPhi");
    expect((await lab.download()).bytes.length).toBe(binary.bytes.length);
  }
});

test("opens text as Windows saves it", async ({ lab }) => {
  const source = await example("local-struct");
  await lab.open("clean.spvasm", source);
  const clean = await lab.download();
  await lab.open("windows.txt", Buffer.from(`\ufeff${source.replaceAll("\n", "\r\n")}`, "utf16le"));
  expect((await lab.download()).bytes).toEqual(clean.bytes);
});

test("opens a file that is dropped on the editor", async ({ lab, page }) => {
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "dropped.spvasm"));
    return transfer;
  }, await example("local-struct"));
  await lab.editor.dispatchEvent("dragover", { dataTransfer });
  await expect(page.locator("body")).toHaveClass("dropping");
  await lab.run(() => lab.editor.dispatchEvent("drop", { dataTransfer }));
  await expect(page.getByText("dropped.spvasm")).toBeVisible();
  await expect(lab.editor).not.toContainText("Collatz");
  await expect(page.locator("body")).not.toHaveClass("dropping");
});

test("a file that can't be read is refused by name, and the work stays", async ({ lab, page }) => {
  const { bytes } = await lab.download();
  await lab.open("cut.spv", bytes.subarray(0, 24), "error");
  await expect(page.getByRole("alert")).toContainText(/Could not open cut.spv: .*OpCapability/);
  await expect(lab.editor).toContainText("Collatz");
  await lab.press("Dismiss");
  await lab.settled();
});
