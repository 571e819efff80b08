import { readFile } from "node:fs/promises";

import { example, expect, test, unpack } from "./lab";

const names = (page) => page.getByTestId("pass").locator(".name");

test("passes are typed as flags, or as a whole command line", async ({ lab, page }) => {
  await lab.press("Edit");
  await expect(lab.flags).toHaveValue("-O");
  await lab.typeFlags("spirv-opt in.spv --ssa-rewrite --preserve-bindings --scalar-replacement=8 -o out.spv");
  await expect(names(page)).toHaveText(["ssa-rewrite", "scalar-replacement=8"]);
  await expect(lab.flags).toHaveValue("--preserve-bindings --ssa-rewrite --scalar-replacement=8");

  await lab.flags.fill("--ssa-rewrit");
  await lab.flags.press("Enter");
  await expect(page.getByRole("alert")).toContainText("did you mean --ssa-rewrite");
  await expect(lab.flags).toHaveValue("--ssa-rewrit");
  await expect(names(page)).toHaveCount(2);
});

test("a recipe keeps the options", async ({ lab, page }) => {
  const options = "--preserve-bindings --preserve-interface --preserve-spec-constants --target-env=vulkan1.1";
  await lab.press("Edit");
  await lab.typeFlags(`${options} --ccp`);
  await lab.run(() => page.getByLabel("Recipe").selectOption("-Os"));
  await expect(lab.flags).toHaveValue(`${options} -Os`);
  await expect(page.getByLabel("Recipe")).toHaveValue("-Os");
  await lab.press("Edit");
  await expect(page.getByRole("region", { name: "Passes" })).toContainText(options);
});

test("flags that are typed without Enter are those of a download, a link and a report", async ({ lab, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await lab.press("Edit");
  const optimized = await lab.download();
  await lab.typeFlags("--ssa-rewrite");
  expect((await lab.download()).bytes).not.toEqual(optimized.bytes);
  await lab.flags.fill("-O");
  expect((await lab.download()).bytes).toEqual(optimized.bytes);

  await lab.flags.fill("--ccp");
  expect(unpack(await lab.share()).passes).toEqual([{ name: "ccp", enabled: true }]);
  await lab.flags.fill("--merge-blocks");
  expect(await lab.copy("Copy bug report")).toContain("spvlab opt --merge-blocks");

  const downloads = [];
  page.on("download", (download) => downloads.push(download));
  await lab.flags.fill("--merge-block");
  await lab.press("Download");
  await expect(page.getByText("Correct the flags first")).toBeVisible();
  await expect(lab.flags).toHaveValue("--merge-block");
  expect(downloads).toEqual([]);
});

test("passes are moved, removed and given arguments, by mouse and by keyboard", async ({ lab, page }) => {
  await lab.press("Edit");
  await lab.typeFlags("--ccp --ssa-rewrite --scalar-replacement --merge-blocks");
  await lab.run(() => lab.pass("ccp").locator(".name").dragTo(lab.pass("scalar-replacement")));
  await expect(lab.flags).toHaveValue("--ssa-rewrite --scalar-replacement --ccp --merge-blocks");
  await lab.run(() => lab.pass("merge-blocks").getByLabel("Move up").click());
  await lab.run(() => lab.pass("ccp").getByLabel("Remove").click());
  await page.getByLabel("Argument of scalar-replacement").fill("4");
  await lab.run(() => page.keyboard.press("Enter"));
  await expect(lab.flags).toHaveValue("--ssa-rewrite --scalar-replacement=4 --merge-blocks");

  await lab.pass("ssa-rewrite").locator(".name").click();
  await lab.run(() => page.keyboard.press("Alt+ArrowDown"));
  await lab.run(() => page.keyboard.press("Alt+ArrowDown"));
  await expect(lab.flags).toHaveValue("--scalar-replacement=4 --merge-blocks --ssa-rewrite");
  await page.keyboard.press("ArrowUp");
  await lab.run(() => page.keyboard.press("Delete"));
  await expect(names(page)).toHaveText(["scalar-replacement=4", "ssa-rewrite"]);
  await expect(lab.currentStep()).toBeFocused();
});

test("turning a pass off says so if the output stays the same, and only then", async ({ lab, page }) => {
  await lab.run(() => lab.pass("ssa-rewrite").getByRole("checkbox").uncheck());
  await expect(page.getByText("Without ssa-rewrite, the output is the same: later passes make up for it.")).toBeVisible();
  await lab.run(() => page.getByRole("checkbox", { name: "Run ssa-rewrite" }).last().uncheck());
  await expect(page.getByText("the output is the same")).toBeHidden();
});

test("a pinned pipeline is compared with the next, also through a link", async ({ lab, stranger, page }) => {
  await lab.chooseExample("Unrolling a short loop");
  await lab.press("Compare");
  await lab.press("Pin this pipeline");
  await expect(page.getByTestId("parting")).toHaveText("The two modules are the same.");
  for (const box of await page.getByRole("checkbox", { name: "Run loop-unroll", exact: true }).all()) await lab.run(() => box.uncheck());

  await stranger.visit(await lab.share());
  for (const visitor of [lab, stranger]) {
    await expect(visitor.page.getByTestId("parting")).toContainText(/First difference: .*pinned pipeline runs loop-unroll/);
    await expect(visitor.page.getByRole("row", { name: /Pinned/ })).toContainText("-O");
    await expect(visitor.page.getByRole("row", { name: /Yours/ })).toContainText("without loop-unroll");
    await expect(visitor.page.locator(".comparison .verdict")).toContainText("Same, proved");
    await expect(visitor.diff.locator(".added", { hasText: "OpLoopMerge" })).toHaveCount(1);
  }
  await lab.press("Unpin");
  await expect(lab.diff).toBeHidden();
});

test("two modules are compared whatever their ids", async ({ lab, page }) => {
  await lab.run(() => lab.press("All off"));
  await lab.press("Compare");
  const ids = new Map();
  const renumber = (id) => ids.get(id) ?? ids.set(id, `%${900 - ids.size}`).get(id);
  const other = (await example("loop-and-branch")).replace("OpUDiv", "OpIMul").replace(/%\w+/g, renumber);
  await page.getByTestId("pin-file").setInputFiles({ name: "theirs.spvasm", mimeType: "text/plain", buffer: Buffer.from(other) });
  await expect(page.getByRole("row", { name: /Pinned/ })).toContainText("theirs.spvasm");
  await expect(lab.diff.locator(".changed, .added")).toHaveText([/OpUDiv/]);
  await expect(page.locator(".comparison .verdict")).toHaveAttribute("data-outcome", /bad|inconclusive/);
});

test("a pass shows the example from its source file, and opens it", async ({ lab, page }) => {
  await page.locator(".about .words summary").click();
  await lab.press("See an example");
  const lines = await page.getByRole("dialog").locator(".example pre").allTextContents();
  expect(lines).toHaveLength(2);
  const source = await readFile(new URL("../../core/passes/src/memory/ssa/mod.rs", import.meta.url), "utf8");
  for (const line of lines.join("\n").split("\n")) expect(source).toContain(line.trim());

  await lab.run(() => lab.press("Open this example"));
  await expect(page.getByTestId("pass")).toHaveCount(1);
  await expect(lab.diff).toContainText("%x_phi");
});

test("the layout rules among the flags decide what is valid", async ({ lab, page }) => {
  const packed = `OpCapability Shader OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %Block Block OpMemberDecorate %Block 0 Offset 0 OpMemberDecorate %Block 1 Offset 4
    OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0
    %void = OpTypeVoid %Main = OpTypeFunction %void %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4 %Block = OpTypeStruct %float %vec4
    %Pointer = OpTypePointer Uniform %Block %buffer = OpVariable %Pointer Uniform
    %main = OpFunction %void None %Main %entry = OpLabel OpReturn OpFunctionEnd`;
  await lab.open("packed.spvasm", packed);
  await lab.press("Edit");
  await lab.typeFlags("--target-env=vulkan1.1 --ccp");
  await expect(page.getByTestId("first-failure")).toContainText("the input is invalid");
  await lab.typeFlags("--target-env=vulkan1.1 --scalar-block-layout --time-report --ccp");
  await lab.checked();
  await expect(page.getByTestId("first-failure")).toHaveCount(0);
});
