// Runs the shell commands of the README and the docs, each page's in order, among sample files.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";

import { expect } from "@playwright/test";

import { codeBlocks, command, root, shell, test } from "./tools";

/** These build or test the project, which is what runs this file. */
const BUILDS = /^(\w+=\S+ )*(\.\/x|cargo|npm|git|cd) /;

const SAMPLES = `
  cp "$ROOT"/www/examples/*.spvasm .
  cp "$ROOT/tests/hlsl/buffers.frag.hlsl" shader.frag.hlsl
  cp loop-and-branch.spvasm shader.spvasm
  sed 's/OpStore %n %up/OpStore %n %half/' shader.spvasm >bad.spvasm
  spvlab as miscompile.spvasm -o big.spv
  spvlab as shader.spvasm -o shader.spv
  spvlab opt -O shader.spv -o small.spv
  mkdir shaders
  for name in in before shaders/one shaders/two; do cp shader.spv $name.spv; done
  cp small.spv after.spv
  spvlab opt --ssa-rewrite shader.spvasm -o after.spvasm
  echo '@compute @workgroup_size(1) fn main() {}' >shader.wgsl
  echo '{"seed": 1}' >in.json
  echo 'ISub(IAdd(x, y), x) => y' >my.rules
  for name in test still-crashes crashes-the-driver; do
    printf '#!/bin/bash\\nspvlab dis "\${@: -1}" | grep -q OpFMul\\n' >$name.sh
    chmod +x $name.sh
  done`;

const pages = ["README.md", ...readdirSync(`${root}/docs`).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`)];

for (const page of pages) {
  const blocks = codeBlocks(page, "sh").map((block) => block.replaceAll("\\\n", "").split("\n"));
  const lines = blocks.flat().filter((line) => line.trim() && !BUILDS.test(line));
  if (lines.length === 0) continue;

  test(`the commands of ${page} work`, ({ folder }) => {
    const PATH = `${dirname(command)}:${process.env.PATH}`;
    shell(folder, SAMPLES, { PATH });
    for (const line of lines) {
      const { status, stderr } = spawnSync("bash", ["-o", "pipefail", "-c", line], { cwd: folder, env: { ...process.env, PATH }, encoding: "utf8" });
      expect.soft(status, `${line}\n${stderr}`).toBe(Number(/# exits (\d+)/.exec(line)?.[1] ?? 0));
    }
  });
}

test("the manual names only commands that ./x has", () => {
  const usage = shell(root, "./x help");
  const named = shell(root, String.raw`grep -ho '\./x [a-z]\+' README.md docs/*.md | sort -u`).trim().split("\n");
  for (const line of named) expect(usage, line).toContain(`\n  ${line.split(" ")[1]} `);
});
