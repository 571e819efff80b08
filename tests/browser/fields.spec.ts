// The Run view's fields: each has a name and a declared type, and a value that does not fit is refused.

import { readFileSync } from "node:fs";

import { type Lab, expect, pack, test } from "./lab";
import { compiled, pageCase } from "./modules";

const field = (lab: Lab, label: string) => lab.page.getByRole("textbox", { name: label, exact: true });

const output = (lab: Lab, label: string) =>
  lab.page.getByRole("row").filter({ has: lab.page.getByRole("rowheader", { name: label, exact: true }) }).getByRole("cell");

async function set(lab: Lab, label: string, text: string): Promise<void> {
  await field(lab, label).fill(text);
  await field(lab, label).press("Enter");
  await lab.checked();
}

async function open(lab: Lab, name: string, contents: string | Buffer = pageCase(name)): Promise<void> {
  await lab.open(name, contents);
  await lab.press("Output");
  await lab.press("Run");
  await lab.checked();
}

const cases: [string, Record<string, string>, Record<string, string>][] = [
  ["sum.comp", { "n: uint": "8", "x: float[]": "1 2 3 4 5 6 7 8" }, { "total: float": "36.0" }],
  ["mode-and-floats.comp", { "a: float": "2", "b: float": "3", "mode: int": "1" }, { "r: float": "5.0" }],
  ["vec3-array.comp", { "v[0]: vec3": "1 2 3", "v[1]: vec3": "vec3(4, 5, 6)" }, { "r[0]: float": "14.0", "r[1]: float": "77.0" }],
  ["array-length.comp", { "x.length(): uint": "2", "x[0]: float": "1", "x[1]: float": "2.5" }, { "total: float": "3.5", "count: int": "2" }],
  ["doubles.comp", { "x: double": "0.1" }, { "y: double": "0.2" }],
  ["lights.frag", { "u.debug: int": "0", "uv: vec2": "0.5 0", "u.light: vec4[4]": "1 0 0 0, 0 2 0 0, 0 0 9 0, 0 0 0 0", "u.light[2]: vec4": "0 0 -7 0" }, { "color: vec4": "0.5 1.0 -3.5 1.0" }],
];

for (const [name, inputs, outputs] of cases) {
  test(`${name} gives the right values, also from a link`, async ({ lab, stranger }) => {
    await open(lab, name);
    for (const [label, text] of Object.entries(inputs)) await set(lab, label, text);
    await stranger.visit(await lab.share());
    for (const [label, text] of Object.entries(outputs)) {
      for (const visitor of [lab, stranger]) await expect(output(visitor, label)).toHaveText([text, text]);
    }
  });
}

test("a negative number stays one, and a matrix has a line for each column", async ({ lab }) => {
  await open(lab, "signs.comp", `#version 450
    layout(binding = 0) uniform U { int i; layout(row_major) mat2 m; };
    layout(binding = 1) buffer Out { int same; vec2 column; };
    void main() { same = i; column = m[1]; }`);
  await set(lab, "i: int", "-7");
  await set(lab, "m: mat2", "1 2 3 4");
  await expect(field(lab, "i: int")).toHaveValue("-7");
  await expect(field(lab, "m: mat2")).toHaveValue("1.0 2.0,\n3.0 4.0");
  await expect(field(lab, "m: mat2")).toBeFocused();
  await expect(output(lab, "same: int")).toHaveText(["-7", "-7"]);
  await expect(output(lab, "column: vec2")).toHaveText(["3.0 4.0", "3.0 4.0"]);
});

test("a value that does not fit is refused beside its field, and changes nothing", async ({ lab, page }) => {
  await open(lab, "sum.comp");
  await set(lab, "x: float[]", "1 2 3");
  await set(lab, "n: uint", "2");
  for (const [text, complaint] of [["8 1 2 3 4 5 6 7 8", "n: uint takes 1 number, not 9"], ["-7", "n: uint can't hold -7"]]) {
    await set(lab, "n: uint", text);
    await expect(page.getByRole("alert")).toContainText(complaint);
    await expect(field(lab, "n: uint")).toHaveValue(text);
    await expect(field(lab, "n: uint")).toHaveAttribute("aria-invalid", "true");
    await expect(output(lab, "total: float")).toHaveText(["3.0", "3.0"]);
  }

  // Once the complaint is gone, the field shows what runs.
  await set(lab, "x[0]: float", "10");
  await expect(output(lab, "total: float")).toHaveText(["12.0", "12.0"]);
  await expect(field(lab, "n: uint")).toHaveValue("2");
  await expect(page.getByRole("alert")).toBeHidden();
});

test("edits in quick succession all land", async ({ lab, page }) => {
  await open(lab, "mode-and-floats.comp");
  await field(lab, "mode: int").focus();
  for (const text of ["1", "20", "22"]) {
    await page.keyboard.press("ControlOrMeta+A");
    await page.keyboard.type(text);
    await page.keyboard.press("Tab");
  }
  await expect(output(lab, "r: float")).toHaveText(["42.0", "42.0"]);
});

test("a long array has few fields and a short link, and any element can be found", async ({ lab, page }) => {
  await open(lab, "array-length.comp");
  await expect(field(lab, "x.length(): uint")).toHaveValue("8");
  await set(lab, "x.length(): uint", "100000");
  await expect(output(lab, "count: int")).toHaveText(["100000", "100000"]);
  expect(await page.locator(".fields textarea").count()).toBeLessThan(100);
  await expect(page.getByText("Not all are shown")).toBeVisible();

  await set(lab, "Find inputs and outputs", "x[99999]");
  await set(lab, "x[99999]: float", "inf");
  await set(lab, "Find inputs and outputs", "");
  await expect(output(lab, "total: float")).toHaveText(["inf", "inf"]);
  expect((await lab.share()).length).toBeLessThan(2000);
});

test("a binary without names has typed fields", async ({ lab }) => {
  await open(lab, "bare.spv", readFileSync(compiled("doubles.comp", "-g0")));
  const input = lab.page.getByRole("textbox", { name: /^%\d+: double$/ });
  await input.fill("-1.25");
  await input.press("Enter");
  await expect(lab.page.getByRole("row", { name: /%\d+: double/ }).getByRole("cell")).toHaveText(["-2.5", "-2.5"]);
});

test("a link of 0.2.0 keeps the meaning of its inputs", async ({ blank }) => {
  const inputs = JSON.stringify({ seed: 0, buffers: [{ set: 0, binding: 0, words: [1065353216, 1073741824], floats: [0, 1] }] });
  const session = { engine: "0.2.0", source: pageCase("array-length.comp"), stage: "compute", passes: [], view: { tab: "run", inputs } };
  const lab = await blank.visit(pack(session));
  await expect(field(lab, "x: float[]")).toHaveValue("1.0 2.0");
  await expect(output(lab, "count: int")).toHaveText(["2", "2"]);
});

test("typed inputs keep their names when an edit moves them", async ({ lab, page }) => {
  await open(lab, "mode-and-floats.comp");
  for (const [label, text] of [["mode: int", "1"], ["a: float", "2"], ["b: float", "3"]]) await set(lab, label, text);
  await lab.replaceSource(pageCase("mode-and-floats.comp").toString().replace("int mode;", "float scale; int mode;"));
  await expect(page.getByText("entered again by name")).toBeVisible();
  await expect(field(lab, "scale: float")).toBeVisible();
  await expect(field(lab, "mode: int")).toHaveValue("1");
  await expect(output(lab, "r: float")).toHaveText(["5.0", "5.0"]);
});

test("inputs that a failure's own have replaced can be brought back", async ({ lab, page }) => {
  await lab.chooseExample("Catching a miscompile");
  await lab.press("Run");
  await lab.checked();
  await set(lab, "uv: vec2", "0.125 0.875");
  await page.getByTestId("first-failure").click();
  await expect(field(lab, "uv: vec2")).not.toHaveValue("0.125 0.875");
  await lab.press("Back to yours");
  await expect(field(lab, "uv: vec2")).toHaveValue("0.125 0.875");
});
