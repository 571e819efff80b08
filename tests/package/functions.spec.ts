// The package in Node, beside the command, whose results it must give.

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mock } from "node:test";

import { expect } from "@playwright/test";

import init, { assemble, check, disassemble, optimize, trace, validate } from "../../dist/pkg/node.js";
import { command, examplePath, root, shell, test } from "../installs/tools";

const example = (name: string) => readFileSync(examplePath(name), "utf8");
const spvlab = (input: string | Uint8Array, ...words: string[]) => new Uint8Array(execFileSync(command, words, { input, stdio: "pipe" }));
const spvlabText = (input: string | Uint8Array, ...words: string[]) => new TextDecoder().decode(spvlab(input, ...words));

const text = example("loop-and-branch");
const binary = assemble(text);
const invalid = text.replace("OpIEqual %bool", "OpIEqual %uint");

test("every example is optimized, traced, assembled and disassembled as by the command", () => {
  const flags = ["--lower-subroutines", "--legalize-hlsl", "-O", "--preserve-bindings"];
  for (const file of readdirSync(join(root, "www/examples")).filter((name) => name.endsWith(".spvasm"))) {
    const source = example(file.replace(".spvasm", ""));
    const output = optimize(source, flags);
    expect(output, file).toEqual(spvlab(source, "opt", ...flags, "-o", "-"));
    expect(trace(source, flags).output, file).toEqual(output);
    expect(assemble(source), file).toEqual(spvlab(source, "as", "-o", "-"));
    expect(disassemble(output), file).toBe(spvlabText(output, "dis"));
  }
});

test("flags do what they do for the command", () => {
  for (const flags of [["--raw-id"], ["--no-header", "--no-indent"], ["--color"], ["--offsets", "--comment"], ["--nested-indent", "--reorder-blocks"]]) {
    expect(disassemble(text, flags)).toBe(spvlabText(text, "dis", ...flags));
  }
  const numbered = text.replaceAll("%even", "%700");
  for (const flags of [["--target-env", "spv1.5"], ["--target-env=vulkan1.0"], ["--preserve-numeric-ids"]]) {
    expect(assemble(numbered, flags)).toEqual(spvlab(numbered, "as", ...flags, "-o", "-"));
  }
  for (const flags of [[], ["-Os"], ["--scalar-replacement=4", "--ssa-rewrite"], ["--set-spec-const-default-value", "1:2"]]) {
    expect(optimize(binary, flags)).toEqual(spvlab(binary, "opt", ...flags, "-o", "-"));
  }
});

test("every flag of `opt --help` gives the command's bytes, or is refused for a reason", () => {
  const refused = ["-o", "-j", "--jobs", "--diff", "--code", "--print-all", "--time-report", "--raw-id", "-h", "--help", "-V", "--version", "-Oconfig", "--rules"];
  const values = { "-o": ["out.spv"], "-j": ["2"], "--jobs": ["2"], "-Oconfig": ["flags"], "--rules": ["rules"], "--target-env": ["spv1.5"], "--set-spec-const-default-value": ["0:1"] };
  const heads = [...spvlabText("", "opt", "--help").matchAll(/^ +(?:Also )?(-[\w-]+)(?:, (--[\w-]+))?/gm)];
  const names = heads.flatMap((match) => match.slice(1)).filter((name) => name !== undefined);
  expect(names).toEqual(expect.arrayContaining([...refused, "-Os", "--ssa-rewrite", "--preserve-bindings", "--check-after-all", "--scalar-block-layout"]));

  const info = mock.method(console, "info", () => undefined);
  for (const name of names) {
    const byName = name.startsWith("--max-") ? ["100000"] : name.endsWith("-descriptor-layout") ? ["32:16"] : [];
    const flags = ["--ssa-rewrite", name, ...(values[name] ?? byName)];
    if (refused.includes(name)) {
      expect(() => optimize(text, flags), name).toThrow(new RegExp(`^the package does not take \`${name}\`: \\w`));
    } else {
      const output = spvlab(text, "opt", ...flags, "-o", "-");
      expect([optimize(text, flags), trace(text, flags).output], name).toEqual([output, output]);
    }
  }
  info.mock.restore();
});

test("the checks after each pass throw for a fault, and only tell of an intended change", () => {
  expect(() => optimize(example("miscompile"), ["--broken-store-cache", "--check-after-all"])).toThrow(/^pass 1 \(--broken-store-cache\) changes behaviour\nrewrite \d+ of/);
  const info = mock.method(console, "info", () => undefined);
  optimize(example("loop-to-selection"), ["--loop-to-selection", "--validate-after-all", "--check-after-all"]);
  info.mock.restore();
  expect(info.mock.calls[0].arguments).toEqual([expect.stringContaining("changes behaviour on purpose")]);
});

test("every flag of the command's validator is taken", () => {
  const help = spvlabText("", "val", "--help").split("Validation:")[1];
  const flags = [...help.matchAll(/^ +(--[a-z\d-]+)(?= {2}|$)/gm)].map((match) => match[1]);
  expect(flags.length).toBeGreaterThan(7);
  expect(validate(binary, flags)).toEqual([]);
  expect(optimize(binary, flags)).toEqual(optimize(binary, []));
  expect(validate(example("hlsl-textures"), ["--target-env=vulkan1.3"])).not.toEqual([]);
  expect(validate(example("hlsl-textures"), ["--before-hlsl-legalization"])).toEqual([]);
});

test("every form of a file gives the clean file's result, and any other file a message", () => {
  const form = (path: string) => readFileSync(join(root, "tests/forms", path));
  const result = (name: string) => optimize(form(`same/${name}`), ["-O", "--compact-ids"]).slice(20);
  for (const name of readdirSync(join(root, "tests/forms/same"))) expect(result(name), name).toEqual(result("clean.spv"));

  const messages = JSON.parse(String(form("messages.json")));
  for (const name of readdirSync(join(root, "tests/forms/other"))) {
    expect(() => optimize(form(`other/${name}`), ["-O"]), name).toThrow(messages[name] ?? "a phrase in messages.json");
  }
});

test("a module may be words, a buffer or a view into one", () => {
  const padded = Buffer.concat([Buffer.alloc(3), binary, Buffer.alloc(2)]);
  const words = new Uint32Array(binary.slice().buffer);
  for (const module of [words, words.buffer, padded.subarray(3, -2)]) expect(disassemble(module)).toBe(disassemble(binary));
});

test("a list of words is assembled, as by the command", () => {
  expect(assemble(new Uint32Array(binary.slice().buffer).join())).toEqual(binary);
});

test("an invalid module is refused unless validation is skipped", () => {
  const line = invalid.split("\n").findIndex((it) => it.includes("OpIEqual")) + 1;
  expect(validate(invalid)).toEqual([{ rule: expect.any(String), message: expect.stringMatching(/^OpIEqual.*%uint/), instruction: expect.any(Number), line }]);
  expect(() => optimize(invalid, ["-O"])).toThrow(`line ${line}: OpIEqual`);
  expect(() => trace(assemble(invalid), ["-O"])).toThrow(`instruction ${validate(invalid)[0].instruction}: OpIEqual`);
  expect(optimize(invalid, ["--ssa-rewrite", "--skip-validation"]).length).toBeLessThan(binary.length);
  expect(() => optimize(example("hlsl-textures"), ["--merge-blocks", "--target-env=vulkan1.3"])).toThrow("invalid");
});

test("a trace has each pass's diff and reasons", () => {
  const { passes } = trace(text, ["--ssa-rewrite", "--ssa-rewrite"]);
  expect(passes.map(({ name, changed }) => [name, changed])).toEqual([["ssa-rewrite", true], ["ssa-rewrite", false]]);
  expect(spvlabText(text, "opt", "--ssa-rewrite", "--diff")).toBe(`=== pass 1, ssa-rewrite\n${passes[0].diff}`);
  expect(passes[1]).toMatchObject({ diff: "", instructions: passes[0].instructions });
});

test("a check tells a miscompile from an optimization", ({ folder }) => {
  const source = example("miscompile");
  expect(check(source, optimize(source, ["-O"]))).toMatchObject({ verdict: "same", proved: true, inputs: expect.any(Number), summary: "same, proved" });

  const broken = optimize(source, ["--broken-store-cache"]);
  const verdict = check(source, broken);
  expect(verdict).toMatchObject({ verdict: "different", kind: "value", summary: expect.stringMatching(/^different: color/) });
  writeFileSync(join(folder, "inputs.json"), JSON.stringify(verdict.inputs));
  const run = (module) => spvlabText(module, "run", "-", "--inputs", join(folder, "inputs.json"));
  expect(run(broken)).not.toBe(run(source));
});

test("a check tells rounding and a lost decoration from a wrong value", () => {
  const floats = example("float-algebra");
  const rounded = check(floats, optimize(floats, ["--fold-float-algebra"]));
  expect(rounded).toMatchObject({ verdict: "different", kind: "rounding", summary: expect.stringMatching(/^different by rounding/) });

  const smooth = example("miscompile");
  const flat = smooth.replace("OpDecorate", "OpDecorate %uv Flat\nOpDecorate");
  const lost = check(flat, smooth);
  expect(lost).toMatchObject({ verdict: "different", kind: "interface", summary: expect.stringMatching(/^different: uv.*Flat/) });
  expect(lost.inputs).toEqual({ buffers: [] });
});

test("bad input throws an Error that names the cause, and costs nothing afterwards", () => {
  const newer = readFileSync(join(root, "tests/cases/miscompiles/strip-debug-passes-through.spvasm"));
  const refusals: [() => unknown, RegExp][] = [
    [() => optimize(new Uint8Array(), ["-O"]), /empty|no instructions/],
    [() => optimize(binary.slice(0, 101), ["-O"]), /byte|multiple of 4/],
    [() => optimize(binary.slice(0, -4), ["-O", "--skip-validation"]), /function|FunctionEnd/],
    [() => optimize(newer, ["--strip-debug"]), /--strip-debug can't be carried out/],
    [() => optimize(binary, ["--ssa-rewrit"]), /did you mean `--ssa-rewrite`/],
    [() => optimize(binary, ["--target-env"]), /needs a value/],
    [() => optimize(binary, ["--target-env=vulcan"]), /vulkan1\.1/],
    [() => optimize(binary, "-O"), /array of strings/],
    [() => optimize(binary, [1]), /array of strings/],
    [() => optimize(null, []), /typed array/],
    [() => assemble("%real = OpTypeFlaot 32"), /OpTypeFlaot/],
    [() => assemble(binary), /already a binary/],
    [() => disassemble(binary, ["-O"]), /no flag `-O`/],
    [() => check(binary, "#version 450\nvoid main() {}"), /GLSL/],
  ];
  const expected = optimize(binary, ["-O"]);
  for (const [refused, cause] of refusals) {
    expect(refused).toThrow(cause);
    expect(refused).not.toThrow(WebAssembly.RuntimeError);
  }
  // More than the wasm stack would survive, if an exception left a frame on it.
  for (let round = 0; round < 3000; round++) {
    for (const [refused] of refusals) {
      try {
        refused();
      } catch {
        continue;
      }
    }
  }
  expect(optimize(binary, ["-O"])).toEqual(expected);
});

test("a file past the limit is refused without being copied", async () => {
  const { memory } = await init();
  const before = memory.buffer.byteLength;
  expect(() => optimize(new Uint8Array(2 ** 31), [])).toThrow(/128 MiB/);
  expect(() => assemble(" ".repeat(2 ** 27 + 1))).toThrow(/128 MiB/);
  expect(memory.buffer.byteLength - before).toBeLessThan(2 ** 20);
});

test("a damaged binary ends in a result or a message, never a trap", () => {
  const warn = mock.method(console, "warn", () => undefined);
  let seed = 1;
  const random = (below: number) => (seed = (seed * 48271) % 0x7fffffff) % below;
  for (let round = 0; round < 3000; round++) {
    const words = new Uint32Array(binary.slice().buffer);
    words[random(words.length)] ^= 1 << random(random(2) ? 6 : 32);
    for (const use of [() => trace(words, ["-O", "--skip-validation"]), () => validate(words), () => disassemble(words)]) {
      try {
        use();
      } catch (error) {
        if (error.constructor !== Error) throw new Error(`round ${round}`, { cause: error });
      }
    }
  }
  warn.mock.restore();
});

test("the error for a damaged binary has its listing so far", () => {
  for (const length of [32, 34]) {
    const listing = expect.stringMatching(/OpCapability Shader\n; The binary is damaged here, at byte 0x1c/);
    expect(() => disassemble(binary.subarray(0, length))).toThrow(expect.objectContaining({ listing }));
  }
});

test("what the command warns of goes to the console", () => {
  const newer = text
    .replace("OpCapability Shader", 'OpCapability Shader\nOpExtension "SPV_EXT_newer_than_the_grammar"')
    .replace("OpStore %n %up", "OpUnknown(65000, 2) %up\nOpStore %n %up");
  const warn = mock.method(console, "warn", () => undefined);
  expect(validate(newer)).toEqual([]);
  warn.mock.restore();
  expect(warn.mock.calls.map((call) => call.arguments)).toEqual([[expect.stringContaining("not checked")]]);
});

for (const start of ["await init({ module_or_path: wasm })", "initSync({ module: wasm })"]) {
  test(`wasm-pack's own way works in Node: ${start}`, () => {
    const script = `import { readFileSync } from "node:fs";
      import init, { initSync, optimize } from "./dist/pkg/spvlab.js";
      const wasm = readFileSync("dist/pkg/spvlab_bg.wasm");
      ${start};
      console.log(optimize(readFileSync("www/examples/loop-and-branch.spvasm"), ["-O"]).join());`;
    expect(shell(root, 'node --input-type=module -e "$SCRIPT"', { SCRIPT: script }).trim()).toBe(optimize(text, ["-O"]).join());
  });
}
