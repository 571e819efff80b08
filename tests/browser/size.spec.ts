import { gzipSync } from "node:zlib";

import { expect, test } from "./lab";

test("the first load is under 900 KB of gzip", async ({ blank, context }) => {
  const urls = new Set<string>();
  context.on("request", (request) => urls.add(request.url()));
  await (await blank.visit()).checked();
  const bodies = await Promise.all([...urls].map(async (url) => (await context.request.get(url)).body()));
  const total = bodies.reduce((sum, body) => sum + gzipSync(body).length, 0);
  console.log(`first load: ${Math.round(total / 1000)} KB of gzip in ${urls.size} files`);
  expect(total).toBeLessThan(900_000);
});
