// The package as a user gets it: packed, and installed in a new project.

import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { codeBlocks, command, examplePath, shell, test } from "../installs/tools";

test.beforeEach(({ folder }) => {
  const script = `npm pack "$ROOT/dist/pkg"
    npm init --yes
    npm install --offline --no-audit --no-fund ./spvlab-*.tgz
    "$SPVLAB" as "$SHADER" -o shader.spv`;
  shell(folder, script, { SPVLAB: command, SHADER: examplePath("loop-and-branch") });
});

test("the manual's examples run in Node, and print what their comments say", ({ folder }) => {
  const examples = codeBlocks("docs/javascript.md", "js");
  expect(examples.length).toBeGreaterThan(2);
  for (const example of examples) {
    writeFileSync(join(folder, "example.mjs"), example);
    const printed = shell(folder, "node example.mjs");
    for (const [, promised] of example.matchAll(/; \/\/ (.*)/g)) expect(printed).toContain(promised);
  }
  shell(folder, '"$SPVLAB" opt -O shader.spv -o - | cmp - small.spv && spirv-val small.spv', { SPVLAB: command });
  expect(readdirSync(join(folder, "node_modules/spvlab"))).toEqual(expect.arrayContaining(["README.md", "LICENSE-MIT", "LICENSE-APACHE"]));
});

test("the manual's example runs in a browser", async ({ folder, server, page }) => {
  writeFileSync(join(folder, "index.html"), codeBlocks("docs/javascript.md", "html")[0]);
  await page.goto(server.origin);
  await expect(page.locator("body")).toContainText("OpPhi");
});

test("a bundler gets no part of Node", ({ folder }) => {
  writeFileSync(join(folder, "app.js"), 'export { default, optimize } from "spvlab";');
  shell(folder, '"$ROOT/node_modules/.bin/esbuild" app.js --bundle --format=esm --outfile=bundle.js');
  expect(readFileSync(join(folder, "bundle.js"), "utf8")).not.toContain("node:");
});

test("the types accept what works, and refuse what does not", ({ folder }) => {
  const source = `import { check, disassemble, optimize, trace, validate } from "spvlab";
    const output: Uint8Array = optimize(new Uint8Array(), ["-O"]);
    const texts: string[] = [disassemble(output), trace("", []).passes[0].diff, validate(output)[0].rule];
    const verdict = check(output, "");
    if (verdict.verdict === "inconclusive") texts.push(verdict.reason);
    // @ts-expect-error
    verdict.reason;
    // @ts-expect-error
    optimize(output, "-O");
    // @ts-expect-error
    validate(1);`;
  writeFileSync(join(folder, "user.mts"), source);
  shell(folder, '"$ROOT/node_modules/.bin/tsc" --strict --noEmit --module nodenext --target es2022 --lib esnext,dom user.mts >&2');
});
