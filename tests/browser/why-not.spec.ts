import { readFileSync } from "node:fs";

import { type Lab, expect, test } from "./lab";

/** The answers of one pass for each instruction with this text, in the output of `ssa-rewrite`. */
async function answers(lab: Lab, name: string, text: string, question: string): Promise<string[]> {
  await lab.open(name, readFileSync(new URL(`../cases/page/${name}`, import.meta.url)));
  await lab.press("Edit");
  await lab.typeFlags("--ssa-rewrite");
  await lab.press("Output");
  await lab.press("Module");
  await lab.find(text);
  const status = lab.page.getByRole("search").getByRole("status");
  const count = Number((await status.innerText()).split(" of ")[1]);
  const found: string[] = [];
  let previous = "";
  for (let match = 1; match <= count; match++) {
    await expect(status).toHaveText(`${match} of ${count}`);
    const subject = lab.selection.locator(".subject");
    await expect(subject).not.toHaveText(previous);
    previous = (await subject.textContent()) ?? "";
    found.push(await lab.selection.locator(".why-not", { hasText: question }).innerText());
    await lab.press("Next match");
  }
  return found;
}

const loads = (lab: Lab, name: string): Promise<string[]> => answers(lab, name, "= OpLoad", "not forwarded");
const NEVER_KNOWN = expect.stringContaining("No one plain store or load");

test("a do-while loop would be copied once for each trip", async ({ lab }) => {
  const [twice, fourTimes] = await answers(lab, "do-while.comp", "OpLoopMerge", "not unrolled");
  expect(twice).toContain("2 copies of its body");
  expect(fourTimes).toContain("4 copies of its body");
});

test("a first load blames no store, and an image's load is of its descriptor", async ({ lab }) => {
  expect(await loads(lab, "first-load.comp")).toEqual([expect.stringContaining("loads the descriptor of %img"), NEVER_KNOWN]);
});

test("a load after a loop that may not run blames no store in it", async ({ lab }) => {
  expect(await loads(lab, "load-after-loop.comp")).toEqual([NEVER_KNOWN, NEVER_KNOWN, NEVER_KNOWN]);
});

test("a volatile load is not called a writer", async ({ lab }) => {
  const blaming = (await loads(lab, "many-refusals.comp")).filter((answer) => /= OpLoad/.test(answer) && !answer.includes("is volatile"));
  expect(blaming).toEqual([expect.stringContaining("does not write this place")]);
});
