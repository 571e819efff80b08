import { gzipSync } from "node:zlib";

import { expect, test } from "./lab";

test("a usable page takes under 900 KB of gzip", async ({ blank, context }) => {
  const urls = new Set<string>();
  context.on("request", (request) => urls.add(request.url()));
  // The checker is fetched after the first paint, and the page must work without it.
  await context.route("**/spvlab_bg.wasm", (route) => route.fulfill({ status: 503 }));
  await (await blank.visit()).checked();
  await expect(blank.diff).toContainText("OpPhi");
  await expect(blank.pass("ssa-rewrite").getByTestId("validity")).toHaveAccessibleName(/Not checked.*503/);

  const bodies = await Promise.all([...urls].filter((url) => !url.endsWith("spvlab_bg.wasm")).map(async (url) => (await context.request.get(url)).body()));
  const total = bodies.reduce((sum, body) => sum + gzipSync(body).length, 0);
  console.log(`first load: ${Math.round(total / 1000)} KB of gzip in ${urls.size} files`);
  expect(total).toBeLessThan(900_000);
});
