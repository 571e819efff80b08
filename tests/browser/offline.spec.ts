// Each test has a server of its own, and goes offline by stopping it.

import { type Page, expect } from "@playwright/test";

import { shell, test } from "../installs/tools";
import { Lab, pack } from "./lab";

test.use({ serviceWorkers: "allow" });

const NOTICE = /new release/i;

/** Puts a release in place of all that is at `path`. It shows its `name` as the title. */
function deploy(folder: string, path: string, name: string): void {
  const script = `rm -rf files "$SITE"/release-* && mkdir -p "$SITE"
    cp -R "$ROOT"/dist/release-* files
    echo ";document.title = '$NAME';" >>files/main.js
    cd "$ROOT" && node scripts/release.js "$OLDPWD/files" "$OLDPWD/$SITE"`;
  shell(folder, script, { SITE: path, NAME: name });
}

async function visit(page: Page, url: string): Promise<Lab> {
  const lab = await new Lab(page).visit(url);
  await expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller?.scriptURL)).toBe(`${url}service-worker.js`);
  return lab;
}

async function expectToWork(lab: Lab): Promise<void> {
  await lab.settled();
  await lab.chooseExample("Catching a miscompile");
  await lab.checked();
  await expect(lab.pass("broken-store-cache").getByTestId("behaviour")).toHaveAttribute("data-outcome", "bad");
}

const comeBackToTab = (page: Page) => page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
const keptReleases = (page: Page) => page.evaluate(async () => (await caches.keys()).length);

test("after one visit the page, its checks and its links work offline", async ({ folder, server, page, context }) => {
  deploy(folder, "sub/path", "one");
  const url = `${server.origin}/sub/path/`;
  const lab = await visit(page, url);
  await lab.chooseExample("A loop and a branch");
  await lab.run(() => lab.type("; shared\n"));
  const link = await lab.share();
  await page.close();
  await server.stop();

  const offline = await new Lab(await context.newPage()).visit(link);
  await expect(offline.editor).toContainText("; shared");
  await expectToWork(offline);
  await expect(offline.page.getByText(NOTICE)).toBeHidden();
  await offline.visit(`${url}index.html?embed`);
  await expect(offline.diff).toContainText("phi(");
  await offline.visit(`${url}?lesson=ssa`);
  await expect(offline.page.getByRole("region", { name: "Lesson" })).toBeVisible();
});

test("a first visit to an embed with errors shows them, and works offline", async ({ folder, server, page }) => {
  deploy(folder, "site", "one");
  const source = "#version 450\nvoid main() { float x = y; }";
  const { hash } = new URL(pack({ name: "a.frag", source, language: "glsl", stage: "fragment", passes: [] }));
  const lab = await new Lab(page).visit(`${server.origin}/site/?embed${hash}`, "error");
  await expect(page.getByRole("alert")).toContainText(/Line 2: .*undeclared identifier.*float x = y/);
  await expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe("activated");
  await server.stop();
  await lab.reload("error");
});

test("a compiler works offline once it has been used, also in the next release", async ({ folder, server, page, browser }) => {
  deploy(folder, "site", "one");
  const url = `${server.origin}/site/`;
  const author = await new Lab(await browser.newPage()).visit(url);
  await author.chooseExample("GLSL: a ripple");
  const link = await author.share();
  await author.page.close();

  // The link needs glslang before there is a service worker.
  const lab = await new Lab(page).visit(link);
  const isKept = (path: string) => page.evaluate(async (path) => Boolean(await caches.match(new URL(path, document.scripts[0].src))), path);
  await expect.poll(() => isKept("sources/glsl/glslang.wasm")).toBe(true);
  expect(await isKept("sources/wgsl/wgsl_bg.wasm")).toBe(false);
  await lab.chooseExample("WGSL: a prefix sum");

  deploy(folder, "site", "two");
  await comeBackToTab(page);
  await expect(page.getByText(NOTICE)).toBeVisible();
  await server.stop();
  await page.getByText(NOTICE).click();
  await expect(page).toHaveTitle("two");
  await lab.settled();
  for (const example of ["GLSL: a ripple", "WGSL: a prefix sum"]) {
    await lab.chooseExample(example);
    await expect(lab.diff).toContainText("loop {");
  }
});

test("a new release is announced, leaves the open page whole, and comes with a reload", async ({ folder, server, page, context }) => {
  deploy(folder, "site", "one");
  const url = `${server.origin}/site/`;
  const lab = await visit(page, url);
  await lab.chooseExample("A loop and a branch");
  await lab.run(() => lab.type("; my work\n"));
  const bystander = await visit(await context.newPage(), url);

  deploy(folder, "site", "two");
  await comeBackToTab(page);
  await expect(page.getByText(NOTICE)).toBeVisible();
  await expect(page).toHaveTitle("one");
  await server.stop();
  await page.reload();
  await expect(page).toHaveTitle("two");
  await expect(lab.editor).toContainText("; my work");
  await expectToWork(lab);

  // A reduction starts a new worker, from files that the server no longer had.
  await expect(bystander.page).toHaveTitle("one");
  await expectToWork(bystander);
  const worker = bystander.page.waitForEvent("worker");
  await bystander.page.getByRole("button", { name: "Reduce" }).last().click();
  const script = await bystander.page.locator("script").getAttribute("src");
  expect((await worker).url()).toBe(url + script.replace("main", "worker"));
  expect(await (await worker).evaluate(() => typeof onmessage)).toBe("function");
});

test("a visit gets the newest release, and releases that no page uses are dropped", async ({ folder, server, page }) => {
  const url = `${server.origin}/site/`;
  for (const name of ["one", "two", "three"]) {
    deploy(folder, "site", name);
    await page.goto("about:blank");
    const lab = await visit(page, url);
    await expect(page).toHaveTitle(name);
    await lab.checked();
    await expect.poll(() => keptReleases(page)).toBe(1);
    await expect(page.getByText(NOTICE)).toBeHidden();
  }
});

test("a release that is only half there does not replace the one that works", async ({ folder, server, page }) => {
  deploy(folder, "site", "one");
  const lab = await visit(page, `${server.origin}/site/`);
  deploy(folder, "site", "two");
  shell(folder, "rm site/release-*/pkg/spvlab_bg.wasm");
  await page.evaluate(async () => {
    const { installing } = await (await navigator.serviceWorker.ready).update();
    while (installing?.state === "installing") await new Promise((resolve) => (installing.onstatechange = resolve));
  });
  await server.stop();
  await page.reload();
  await expect(page).toHaveTitle("one");
  await expectToWork(lab);
});

test("two copies on one origin, one inside the other, keep their own files", async ({ folder, server, page }) => {
  deploy(folder, ".", "outer");
  deploy(folder, "inner", "inner");
  for (const path of ["/", "/inner/"]) await (await visit(page, server.origin + path)).checked();
  deploy(folder, ".", "outer again");
  await (await visit(page, `${server.origin}/`)).checked();
  await expect.poll(() => keptReleases(page)).toBe(2);
  await server.stop();

  for (const [path, title] of [["/inner/", "inner"], ["/", "outer again"]]) {
    await expectToWork(await visit(page, server.origin + path));
    await expect(page).toHaveTitle(title);
  }
});
