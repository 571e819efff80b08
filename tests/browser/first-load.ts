import { gzipSync } from "node:zlib";

import { type Lab, expect } from "./lab";

/**
 * The gzip size of each file that a new visitor fetches for a page that shows a diff and a graph.
 * The full engine is held back, which proves that the page does without it.
 */
export async function firstLoad(blank: Lab): Promise<Map<string, number>> {
  const context = blank.page.context();
  const urls = new Set<string>();
  context.on("request", (request) => urls.add(request.url()));
  await context.route("**/spvlab_bg.wasm", () => undefined);

  const lab = await blank.visit();
  await expect(lab.diff).toContainText("phi(");
  await expect(lab.graph).toContainText("phi(");

  // Only a browser with a tab asks for the icon.
  urls.add(await lab.page.locator("link[rel=icon]").evaluate((link: HTMLLinkElement) => link.href));
  const sizes = new Map<string, number>();
  for (const url of [...urls].filter((url) => !url.endsWith("spvlab_bg.wasm"))) {
    sizes.set(url, gzipSync(await (await context.request.get(url)).body()).length);
  }
  return sizes;
}

export const total = (sizes: Map<string, number>): number => [...sizes.values()].reduce((sum, size) => sum + size);
