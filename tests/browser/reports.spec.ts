import { readFileSync } from "node:fs";

import { example, expect, pack, test, unpack } from "./lab";
import { compiled, logOf } from "./modules";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

test("a log of spirv-opt opens as its timeline, and a link restores it", async ({ lab, stranger, page }) => {
  await lab.run(() => lab.press("All off"));
  const log = logOf((await lab.download()).bytes);
  await lab.open("opt.log", log);
  await lab.checked();
  await expect(page.getByTestId("pass")).toHaveCount(log.toString().split("; IR before pass ").length - 1);
  await expect(page.getByRole("region", { name: "Passes" })).toContainText("imported");
  await expect(page.locator("[data-testid=pass] [data-outcome]:not([data-outcome=good])")).toHaveCount(0);
  await page.locator("[data-changed=true]", { hasText: /ssa-rewrite|multi-store/ }).click();

  await stranger.visit(await lab.share());
  await expect(stranger.diff.locator(".added", { hasText: "OpPhi" })).toHaveCount(3);
  await expect(stranger.graph).toContainText("OpPhi");

  await stranger.press("Output");
  await stranger.run(() => stranger.press("Run spvlab on its input"));
  await expect(stranger.page.getByRole("row", { name: /Pinned/ })).toContainText("opt.log");
  await expect(stranger.page.locator(".comparison .verdict")).toContainText("Same, proved");
});

test("the download of a log's module says that its version is a guess", async ({ lab, page }) => {
  await lab.run(() => lab.press("All off"));
  await lab.open("opt.log", logOf((await lab.download()).bytes));
  const minor = (await lab.download()).bytes[5];
  await expect(page.getByRole("alert")).toContainText(`Its version, SPIR-V 1.${minor}, is a guess`);

  await lab.run(() => lab.press("Run spvlab on its input"));
  await expect(page.getByRole("alert")).toBeHidden();
  await lab.download();
  await expect(page.getByRole("alert")).toContainText("is a guess");
});

test("a log points at the pass that changed behaviour", async ({ lab, page }) => {
  await lab.open("trap.log", logOf(readFileSync(compiled("../traps/loop-exit-values.comp"))));
  await lab.checked();
  await expect(page.getByTestId("first-failure")).toHaveText("First failure: loop-unroll changes behaviour");
});

test("a bug report has the link, the command, the versions, the findings and the diff", async ({ lab, stranger }) => {
  await lab.chooseExample("Catching a miscompile");
  await lab.checked();
  const report = await lab.copy("Copy bug report");
  expect(report).toContain('spvlab opt --broken-store-cache -O --diff "$input"');
  expect(report).toMatch(/spvlab \d+\.\d+\.\d+/);
  expect(report).toContain("It goes wrong at rewrite");
  expect(report).toMatch(/```diff\n.*^- %red = OpLoad/ms);
  await stranger.visit(report.match(/\(<(.*)>\)/)[1]);
  await expect(stranger.currentStep()).toContainText("broken-store-cache");
});

test("a link too long for a chat offers a file, which opens as the link does", async ({ lab, stranger, page }) => {
  await lab.chooseExample("Splitting a struct");
  await lab.share();
  await expect(page.getByText("Chats may cut it")).toBeHidden();
  const noise = Array.from({ length: 900 }, (_, index) => `; ${Math.sin(index)}\n`).join("");
  await lab.open("long.spvasm", (await example("local-struct")) + noise);
  await lab.pass("scalar-replacement").click();
  await lab.share();
  await expect(page.getByText(/This link has [\d,]+ characters. Chats may cut it/)).toBeVisible();
  const { name, bytes } = await lab.download("Save session");
  expect(name).toBe("long.spvlab");

  await stranger.visit();
  await stranger.open("renamed.txt", bytes);
  await stranger.page.reload();
  await expect(stranger.currentStep()).toHaveText("scalar-replacement");
  expect((await stranger.download()).bytes).toEqual((await lab.download()).bytes);
});

test("a link from another version says so only if the output has changed", async ({ lab, stranger }) => {
  const old = { ...unpack(await lab.share()), engine: "0.0.1" };
  await stranger.visit(pack(old));
  await expect(stranger.page.getByText("0.0.1")).toBeHidden();
  await stranger.run(() => stranger.page.goto(pack({ ...old, digest: "0123456789abcdef" })));
  await expect(stranger.page.getByText(/made by spvlab 0\.0\.1.*the output has changed/)).toBeVisible();
});

test("markup stays text in every view, in a link and in a report", async ({ lab, stranger, page }) => {
  const markup = "<img src=x>```</text><i>";
  const source = (await example("store-cache")).replace("OpDecorate", `OpName %c1 "${markup}"\nOpDecorate`);
  const passes = [{ name: "store-cache", enabled: true }, { name: markup, enabled: true }];
  const view = { step: { pass: 0 }, search: markup, lit: `"]{}${markup}` };
  const session = { engine: markup, digest: "0", name: markup, source, passes, pinned: { name: markup, source }, view };
  await lab.run(() => page.goto(pack(session)));
  await lab.find(markup);
  await expect(lab.selection).toContainText(markup);
  const report = await lab.copy("Copy bug report");
  const outsideCode = report.replace(/^(`{3,})\w+\n.*?\n\1$/gms, "").replace(/(`+).*?[^`]\1(?!`)/g, "");
  expect([report.includes(markup), outsideCode.includes("<img")]).toEqual([true, false]);

  for (const tab of ["Compare", "WGSL", "Run", "Module"]) {
    await lab.press(tab);
    await lab.checked();
    await expect(page.locator("img[src=x], i")).toHaveCount(0);
  }
  await stranger.visit(pack({ ...session, name: "a.frag", stage: "fragment", source: `#version 450\n#error ${markup}\n` }), "error");
  await expect(stranger.page.getByRole("list", { name: "Errors" })).toContainText("img");
  await expect(stranger.page.locator("img[src=x], i")).toHaveCount(0);
});
