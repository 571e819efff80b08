// Times the page in Chromium, a row of one table in each test. docs/performance.md has the method.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";

import { firstLoad, total } from "../browser/first-load";
import { Lab, expect, test } from "../browser/lab";
import { figure, median, modules, peerTimes, printHeader, printRow } from "./figures";
import { type Goal, longestTask, timeUntil } from "./stopwatch";

const SAMPLES = 9;
const THOUSAND_INSTRUCTIONS = fileURLToPath(new URL("../browser/generated.spvasm", import.meta.url));

test.beforeAll(() => printHeader("The page in Chromium", ["What"], ["Median", "Worst", "Target"]));

test("first load", async ({ blank }) => {
  printRow("First load, gzip", `${figure(total(await firstLoad(blank)) / 1000)} KB`, "", "950 KB");
});

test("opening a large module", async ({ browser }) => {
  const path = modules("large").at(-1);
  const [times, peer]: number[][] = [[], []];
  for (let sample = 0; sample < 3; sample++) {
    peer.push(...peerTimes("-O", [path]));
    // A new visitor each time, whose engine has done no more than the first example.
    const lab = await new Lab(await browser.newPage()).visit();
    await lab.checked();
    times.push(await timeUntil(lab.page, "new run", () => choose(lab, path)));
    await lab.page.close();
  }
  const what = `Opening \`${basename(path)}\`, which takes \`spirv-opt -O\` ${figure(median(peer))} ms`;
  report(what, times, median(peer) / 3);
});

test("a thousand instructions", async ({ lab, page }) => {
  await lab.run(() => choose(lab, THOUSAND_INSTRUCTIONS));
  await lab.press("Output");
  const toggle = () => lab.pass("ssa-rewrite").getByRole("checkbox").click();
  report("1,000 instructions: a toggle to the new diff", await sample(lab, "new run", toggle), 50);
  await lab.run(toggle);

  await lab.editor.focus();
  report("1,000 instructions: an edit to the new diff", await sample(lab, "new run", () => page.keyboard.press("Space")), 50);

  const steps = page.locator("[data-testid=pass][data-changed=true] .name");
  const count = await steps.count();
  const select = (index: number) => steps.nth(index % count).click();
  report("1,000 instructions: selecting a pass", await sample(lab, "new diff", select), 1000 / 60);
});

test("stepping", async ({ lab }) => {
  await lab.run(() => choose(lab, THOUSAND_INSTRUCTIONS));
  for (const [step, view, what] of [["Input", "Debug", "a run"], ["ssa-rewrite", "Watch", "an analysis"]]) {
    await (step === "Input" ? lab.press(step) : lab.pass(step).locator(".name").click());
    await lab.press(view);
    // Late in a recording, a frame has the most marks.
    await lab.press("On to a breakpoint, or the end");
    report(`1,000 instructions: a step of ${what}`, await sample(lab, "new position", () => lab.press("Step back")), 1000 / 60);
  }
});

test("a thousand blocks", async ({ lab }) => {
  await openBranches(lab, 333);
  await lab.pass("ssa-rewrite").locator(".name").click();
  // Another step's graph would have been fetched ahead. The other side's is laid out on demand.
  const turn = (index: number) => lab.press(index % 2 ? "After" : "Before");
  report("A graph of 1,000 blocks, laid out and drawn", await sample(lab, "new graph", turn), 100);
});

test("a hundred thousand instructions", async ({ lab, page }) => {
  await openBranches(lab, 9100);
  await lab.press("Input");
  await lab.settled();
  await lab.diff.hover();
  const scroll = async (): Promise<void> => {
    for (let turn = 0; turn < 40; turn++) {
      await page.mouse.wheel(0, turn % 4 ? 300 : 100_000);
      await page.waitForTimeout(30);
    }
  };
  const step = async (): Promise<void> => {
    for (let turn = 0; turn < 20; turn++) {
      await page.keyboard.press("ArrowDown");
      await page.waitForSelector("main[data-state=ready]");
    }
  };
  for (const [what, action] of [["scrolling", scroll], ["stepping through passes", step]] as const) {
    await lab.currentStep().focus();
    printRow(`100,000 instructions: longest task while ${what}`, "", `${figure(await longestTask(page, action))} ms`, "50 ms");
  }
});

function choose(lab: Lab, path: string): Promise<void> {
  return lab.page.getByTestId("open-file").setInputFiles(path);
}

async function sample(lab: Lab, goal: Goal, action: (index: number) => Promise<unknown>): Promise<number[]> {
  const times = [];
  for (let index = 0; index < SAMPLES; index++) {
    await lab.page.waitForSelector("main[data-checks=done]:not([data-state=working])");
    times.push(await timeUntil(lab.page, goal, () => action(index)));
  }
  return times;
}

function report(what: string, times: number[], target: number): void {
  printRow(what, ...[median(times), Math.max(...times), target].map((time) => `${figure(time)} ms`));
}

async function openBranches(lab: Lab, count: number): Promise<void> {
  await lab.open("branches.spvasm", branches(count));
  await expect(lab.pass("ssa-rewrite")).toHaveAttribute("data-changed", "true");
}

/** A shader of `count` ifs in a row, each with three blocks and eleven instructions. */
function branches(count: number): string {
  const branch = (_: unknown, at: number): string => `
    %old${at} = OpLoad %uint %local
    %small${at} = OpULessThan %bool %old${at} %value
    OpSelectionMerge %merge${at} None
    OpBranchConditional %small${at} %then${at} %else${at}
    %then${at} = OpLabel
    %new${at} = OpIAdd %uint %old${at} %value
    OpStore %local %new${at}
    OpBranch %merge${at}
    %else${at} = OpLabel
    OpBranch %merge${at}
    %merge${at} = OpLabel`;
  const shader = readFileSync(new URL("../../core/spvlab/examples/shader.spvasm", import.meta.url), "utf8");
  return shader.replace("%void =", "%bool = OpTypeBool\n$&").replace("%next = OpLabel", `$&${Array.from({ length: count }, branch).join("")}`);
}
