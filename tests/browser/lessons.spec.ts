import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

import type { Locator, Page } from "@playwright/test";

import { example, expect, siteUrl, test } from "./lab";

const COMMAND = fileURLToPath(new URL("../../target/debug/spvlab", import.meta.url));

const lessonBar = (page: Page): Locator => page.getByRole("region", { name: "Lesson", exact: true });

test("Back leads through a lesson to the visitor's work, and progress outlasts a reload", async ({ lab, page }) => {
  await lab.run(() => lab.type("; mine\n"));
  await lab.press("Lessons");
  await lab.run(() => page.getByRole("button", { name: "Reporting a bug" }).click());
  // Only a browser has spirv-opt, whose fault these two pages claim.
  const bar = lessonBar(page);
  await expect(page.getByTestId("first-failure")).toContainText("loop-unroll");
  await lab.run(() => lab.press("Next"));
  await expect(page.getByTestId("first-failure")).toContainText("loop-unroll");
  await lab.run(() => lab.press("Next"));
  await expect(page.getByTestId("goal")).toContainText("not met");
  const field = page.getByRole("textbox", { name: /^data\.a/ });
  await field.fill("198");
  await field.press("Enter");
  await expect(page.getByTestId("goal")).toHaveAttribute("data-met", "true");

  await lab.checked();
  await lab.reload();
  await expect(page.getByTestId("goal")).toHaveAttribute("data-met", "true");
  for (const place of ["2 of 3", "1 of 3"]) {
    await page.goBack();
    await expect(bar).toContainText(place);
  }
  await page.goBack();
  await expect(bar).toBeHidden();
  await expect(page).toHaveURL(siteUrl());
  await expect(lab.editor).toContainText("; mine");
  await page.goForward();
  await expect(bar).toContainText("1 of 3");
  await lab.press("Close the lesson");
  await expect(page).toHaveURL(siteUrl());
  await expect(lab.editor).toContainText("; mine");
});

test("a teacher writes a lesson, a student solves it in another browser, and the command grades the link", async ({ blank, page, stranger }) => {
  const copied = async (from: Page, button: string): Promise<string> => {
    await from.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await from.getByRole("button", { name: button }).click();
    await expect(from.getByText("Copied to the clipboard.")).toBeVisible();
    return from.evaluate(() => navigator.clipboard.readText());
  };
  const shader = (body: string): string => `#version 450\nlayout(location = 0) flat in int n;\nlayout(location = 0) out int m;\nvoid main() { ${body} }\n`;

  const teacher = await blank.visit();
  await teacher.press("Lessons");
  await teacher.press("Write a lesson");
  await page.getByLabel("Title").pressSequentially("Sums");
  await page.getByLabel("Text, in Markdown").fill("**Three** lights ![a cat](http://127.0.0.1:9/cat.png) <img src=/cat onerror=alert(1)>");
  await teacher.press("Add a page");
  await teacher.open("sum.frag", shader("m = 0; for (int i = 0; i < 3; i++) m += n;"));
  await teacher.press("All off");
  await teacher.press("Capture this view");
  await page.getByLabel("Task").fill("Do without the loop.");
  await page.getByLabel("Hints").fill("Multiply.");
  await page.getByLabel("Goal", { exact: true }).selectOption("Edit the shader");
  await page.getByLabel("Requirements").fill("under 40 instructions\nno OpLoopMerge");
  await expect(page.getByTestId("goal")).toContainText("no OpLoopMerge: found 1");
  const lesson = await copied(page, "Copy the lesson's link");

  const student = await stranger.visit(lesson);
  const [bar, goal] = [lessonBar(student.page), student.page.getByTestId("goal")];
  await expect(bar.locator("strong")).toHaveText("Three");
  await expect(bar).toContainText("lights a cat <img src=/cat onerror=alert(1)>");
  await student.run(() => student.press("Next"));
  await bar.getByText("Hint 1").click();
  await expect(bar.getByText("Multiply.")).toBeVisible();
  await student.replaceSource(shader("m = 2 * n;"));
  await expect(goal).toContainText("the same behaviour: different");
  await student.replaceSource(shader("m = 3 * n;"));
  await expect(goal).toHaveAttribute("data-met", "true");
  await student.press("Hand in");
  await student.page.getByLabel("Your name").fill("=Ada");
  const handIn = await copied(student.page, "Copy the link");

  const table = execFileSync(COMMAND, ["grade", lesson, handIn], { encoding: "utf8" });
  expect(table).toBe("student,from,goals met,page 2,notes\n'=Ada,link 1,1,met,\n");
});

test("a rule gets its verdict as it is typed, and one that is refuted is marked and caught", async ({ blank, page }) => {
  const lab = await blank.visit();
  await lab.open("collatz.spvasm", await example("loop-and-branch"));
  await lab.press("Write a rule");
  const rules = page.getByRole("region", { name: "Rules" });
  await rules.getByRole("textbox").pressSequentially("UDiv(x, 2) => ShiftRightLogical(x, 1)");
  await expect(rules).toContainText("line 1 is proved");
  await expect(lab.diff).toContainText("matches the rule UDiv(x, 2)");
  await rules.getByRole("textbox").pressSequentially("\nIMul(x, 3) => x");
  await expect(rules).toContainText("line 2 is refuted: for x = 1");
  await expect(lab.pass("apply-rules")).toContainText("wrong");
  await expect(page.getByTestId("first-failure")).toContainText("apply-rules");
});

test("a lesson has an address, and stays open while the reader tries things", async ({ blank, page }) => {
  const lab = await blank.visit(`${siteUrl()}?lesson=order`);
  await expect(lab.selection).toContainText("%terms");
  await lab.run(() => lab.pass("loop-unroll").getByRole("checkbox").uncheck());
  await expect(page.getByRole("region", { name: "Lesson" })).toContainText("Why order matters");
  await lab.visit(`${siteUrl()}?lesson=nothing`, "error");
  await expect(page.getByRole("alert")).toContainText('no lesson called "nothing"');
});

test("an embedded lesson offers no Reduce, and leads to the same page in the whole playground", async ({ blank, page }) => {
  const lab = await blank.visit(`${siteUrl()}?embed&lesson=miscompile&page=3`);
  await lab.checked();
  await expect(page.getByTestId("reduce-failure").first()).toBeAttached();
  await expect(page.getByRole("button", { name: "Reduce", exact: true })).toHaveCount(0);
  await lab.visit(await page.getByRole("link", { name: "Open in spvlab" }).getAttribute("href"));
  await expect(page.getByRole("region", { name: "Lesson" })).toContainText("3 of 4");
});

test("an embed is live in another page's frame, and keeps away from the documents", async ({ lab, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await lab.chooseExample("Forwarding stores");
  const code = await lab.copy("Copy embed code");
  await lab.chooseExample("Splitting a struct");

  await page.route("**/blog.html", (route) => route.fulfill({ contentType: "text/html", body: code }));
  await page.goto(`${siteUrl()}blog.html`);
  const frame = page.frameLocator("iframe");
  await expect(frame.getByTestId("diff")).toContainText("%c1 = OpLoad");
  await expect(frame.getByTestId("share")).toBeHidden();
  await frame.getByRole("checkbox", { name: "Run store-cache" }).uncheck();
  await expect(frame.getByText("This pass is switched off.")).toBeVisible();
  const whole = await frame.getByRole("link", { name: "Open in spvlab" }).getAttribute("href");

  await lab.visit();
  await expect(page.getByText("local-struct.spvasm", { exact: true })).toBeVisible();
  await lab.visit(whole.replace("#", "?embed=graph#"));
  await expect(lab.graph).toContainText("OpIMul");
  await expect(lab.diff).toBeHidden();
});
