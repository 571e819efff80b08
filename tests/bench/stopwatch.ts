// Times a visitor's action inside the page, so that the driver's own delays do not count.

import type { Page } from "@playwright/test";

/** What must hold for an action to be over. */
export type Goal = "new run" | "new diff" | "new graph" | "new marks" | "new position";

/** The milliseconds from the action's event until the page is ready, has met the goal and is laid out. */
export async function timeUntil(page: Page, goal: Goal, action: () => Promise<unknown>): Promise<number> {
  const watch = await page.evaluateHandle(startWatching, goal);
  await action();
  return watch.evaluate(({ elapsed }) => elapsed);
}

function startWatching(goal: Goal): { elapsed: Promise<number> } {
  const main = document.querySelector("main");
  const { run } = main.dataset;
  const pane = `[data-testid=${{ "new graph": "cfg", "new position": "position" }[goal as string] ?? "diff"}]`;
  let start: number | undefined;
  let hasPaneChanged = false;
  for (const type of ["click", "change", "keydown"]) {
    addEventListener(type, (event) => (start ??= event.timeStamp), { capture: true, once: true });
  }
  const isMet = {
    "new run": () => main.dataset.run !== run,
    "new diff": () => hasPaneChanged,
    "new graph": () => hasPaneChanged,
    "new position": () => hasPaneChanged,
    "new marks": () => main.dataset.run !== run && main.dataset.checks === "done",
  }[goal];

  const elapsed = new Promise<number>((resolve, reject) => {
    setTimeout(() => reject(new Error(`no ${goal} in a minute; the page has ${JSON.stringify({ ...main.dataset })}`)), 60_000);
    new MutationObserver((records, observer) => {
      if (start === undefined) return;
      const isInPane = ({ type, target }: MutationRecord) => type !== "attributes" && document.querySelector(pane)?.contains(target);
      hasPaneChanged ||= records.some(isInPane);
      if (main.dataset.state === "working" || !isMet()) return;
      observer.disconnect();
      main.getBoundingClientRect();
      resolve(performance.now() - start);
    }).observe(main, { subtree: true, childList: true, characterData: true, attributes: true });
  });
  return { elapsed };
}

/** The longest task of the page's main thread during the action, in milliseconds, from Chromium's trace. */
export async function longestTask(page: Page, action: () => Promise<unknown>): Promise<number> {
  const browser = page.context().browser();
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline", "blink.user_timing"] });
  await page.evaluate(() => performance.mark("main thread"));
  await action();
  const events: { name: string; pid: number; tid: number; dur?: number }[] = JSON.parse(String(await browser.stopTracing())).traceEvents;
  const { pid, tid } = events.find((event) => event.name === "main thread");
  const tasks = events.filter((event) => event.name === "RunTask" && event.pid === pid && event.tid === tid);
  return tasks.map((task) => task.dur ?? 0).reduce((one, other) => Math.max(one, other)) / 1000;
}
