// The client of the compilers on its own, beside the built site's workers.

import { readFileSync, readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

import type { Page } from "@playwright/test";
import { buildSync } from "esbuild";

import { expect, siteUrl, test } from "./lab";

const POLICY = { "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
const path = (name: string) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const GLSL = readFileSync(path("www/examples/ripple.frag"), "utf8");
const WGSL = readFileSync(path("www/examples/prefix-sum.wgsl"), "utf8");
const clientUrl = () => `${siteUrl()}${readdirSync(path("dist")).find((name) => name.startsWith("release-"))}/client.js`;

test.beforeEach(async ({ page, context }) => {
  const [client] = buildSync({ entryPoints: [path("www/sources/client.ts")], bundle: true, format: "esm", write: false }).outputFiles;
  await context.route("**/client.js", (route) => route.fulfill({ body: client.text, contentType: "text/javascript" }));
  await context.route("**/empty.html", (route) => route.fulfill({ body: "", contentType: "text/html", headers: POLICY }));
  // A worker has the policy of its own response.
  await context.route("**/worker.js", async (route) =>
    route.fulfill({ response: await route.fetch(), headers: { ...POLICY, "content-type": "text/javascript" } }),
  );
  await page.goto(`${siteUrl()}empty.html`);
});

/** Compiles, and decompiles what that gives. */
function roundTrip(page: Page, source: string, language: string, stage?: string) {
  return page.evaluate(
    async ({ url, job }) => {
      const { compile, decompile } = await import(url);
      const { compiler, bytes, errors, failure } = await compile(job);
      return { compiler, errors, failure, wgsl: bytes && (await decompile({ binary: bytes, language: "wgsl" })) };
    },
    { url: clientUrl(), job: { files: [{ name: "", text: source }], language, stage, entry_point: "main", defines: "" } },
  );
}

test("each compiler works under a strict policy, and is fetched only when it is used", async ({ page, context }) => {
  const fetched: string[] = [];
  context.on("request", (request) => fetched.push(request.url()));
  const wgsl = await roundTrip(page, WGSL, "wgsl");
  expect(wgsl).toMatchObject({ compiler: expect.stringMatching(/^naga \d/), errors: [] });
  expect(wgsl.wgsl.text).toContain("fn sum_before(");
  expect(fetched.join()).not.toContain("glsl");

  const glsl = await roundTrip(page, `\uFEFF${GLSL.replaceAll("\n", "\r\n")}`, "glsl", "frag");
  expect(glsl).toMatchObject({ compiler: expect.stringMatching(/^glslang .*\d/), errors: [] });
  expect(glsl.wgsl.text).toContain("sin(");
});

test("an error has its place in the source, and a cause", async ({ page }) => {
  const cases: [string, number, number, string][] = [
    ["#version 450\n#line 90\nvoid main() {\n  float max_x = x;\n}", 4, 17, "`x`: undeclared identifier"],
    ['#version 450\n#include "noise.h"\nvoid main() {}', 2, 1, "finds no `noise.h`"],
    ["#version 450\nvoid main() { /* é */ float x = 1.0 − 2.0; }", 2, 37, "`−` (U+2212) is not ASCII"],
    ["#version 450\nvoid main() { /* é\né */ x = 1; // é\n}", 3, 6, "`x`: undeclared identifier"],
    ["void main() {}", 1, 1, "`#version 450`"],
    ["#version 450\nvoid f();\nvoid main() { f(); }", 1, 1, "No function definition (body) found: f("],
  ];
  for (const [source, line, column, message] of cases) {
    const { errors } = await roundTrip(page, source, "glsl", "frag");
    expect(errors).toMatchObject([{ line, column, message: expect.stringContaining(message) }]);
  }
  expect((await roundTrip(page, "\nfn f() { g(); }", "wgsl")).errors).toMatchObject([{ line: 2, column: 10, length: 1 }]);

  const pointSize = "#version 450\nvoid main() { gl_Position = vec4(0); gl_PointSize = 2.0; }";
  expect((await roundTrip(page, pointSize, "glsl", "vert")).wgsl.error).toContain("PointSize");
});

for (const [language, source] of [["glsl", GLSL], ["wgsl", WGSL]]) {
  for (const file of ["worker.js", "*.wasm"]) {
    test(`a failed download of ${language}/${file} is an error, and is tried again`, async ({ page, context }) => {
      const pattern = `**/sources/${language}/${file}`;
      const refuse: Parameters<typeof context.route>[1] = (route) => route.fulfill({ status: 503 });
      await context.route(pattern, refuse);
      expect((await roundTrip(page, source, language, "frag")).failure).toContain("could not be loaded");
      await context.unroute(pattern, refuse);
      expect((await roundTrip(page, source, language, "frag")).errors).toEqual([]);
    });
  }
}

test("a compiler that crashes is replaced", async ({ page }) => {
  const deep = `@fragment fn main() { var x = 1; x = x${" + x".repeat(9000)}; }`;
  expect((await roundTrip(page, deep, "wgsl")).failure).toContain("crashed on this input");
  expect((await roundTrip(page, WGSL, "wgsl")).errors).toEqual([]);
});

test("a compiler that never answers is given up", async ({ page, context }) => {
  await page.clock.install();
  await context.route("**/worker.js", (route) => route.fulfill({ body: "", contentType: "text/javascript" }), { times: 1 });
  const started = page.waitForEvent("worker");
  const stuck = roundTrip(page, WGSL, "wgsl");
  await started;
  await page.clock.fastForward(31_000);
  expect((await stuck).failure).toContain("no answer in 30 s");
  expect((await roundTrip(page, WGSL, "wgsl")).errors).toEqual([]);
});
