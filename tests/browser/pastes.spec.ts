// What is pasted over the editor's text.

import { example, expect, pack, test } from "./lab";

const VERTEX = `#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 color;
void main() {
  color = tint;
  gl_Position = position;
}
`;
/** It compiles as a vertex shader too. */
const FRAGMENT = "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() {\n  color = vec4(1);\n}\n";

async function downloadedText(lab): Promise<[name: string, text: string]> {
  await lab.press("More");
  const { name, bytes } = await lab.download("Download as text");
  return [name, bytes.toString()];
}

test("a fragment shader that is pasted over mesh.vert is no vertex shader", async ({ lab, page }) => {
  await lab.open("mesh.vert", VERTEX);
  await lab.replaceSource(FRAGMENT, "error");
  await expect(page.getByText("Which stage is this GLSL for?")).toBeVisible();
  await expect(page.getByTestId("download")).toBeDisabled();
  await lab.reload("error");
  await lab.run(() => lab.press("fragment"));
  expect(await downloadedText(lab)).toEqual(["module.opt.spvasm", expect.stringContaining("OpEntryPoint Fragment")]);

  await lab.openRecent("mesh.vert");
  expect(await lab.session()).toMatchObject({ source: VERTEX, stage: "vertex" });
});

test("a pasted shader's built-ins tell its stage, and a new version keeps the name", async ({ lab }) => {
  await lab.open("mesh.vert", VERTEX);
  for (const [source, stem, stage] of [
    [VERTEX.replace("= tint", "= tint * 2"), "mesh", "Vertex"],
    [VERTEX.replace("gl_Position = position", "color += gl_FragCoord"), "module", "Fragment"],
    ["#version 450\nlayout(local_size_x = 4) in;\nvoid main() {}\n", "module", "GLCompute"],
    ["@fragment fn main() {}\n", "module", "Fragment"],
    [VERTEX, "module", "Vertex"],
  ]) {
    await lab.replaceSource(source);
    expect(await downloadedText(lab)).toEqual([`${stem}.opt.spvasm`, expect.stringContaining(`OpEntryPoint ${stage}`)]);
  }
});

test("clearing the editor first makes no difference, and undo brings the shader back whole", async ({ lab, page }) => {
  await lab.open("mesh.vert", VERTEX);
  await lab.editor.press("ControlOrMeta+A");
  await lab.run(() => page.keyboard.press("Delete"), "error");
  await lab.run(() => page.keyboard.press("ControlOrMeta+z"));
  expect(await lab.session()).toMatchObject({ name: "mesh.vert", source: VERTEX, stage: "vertex" });

  await lab.editor.press("ControlOrMeta+A");
  await lab.run(() => page.keyboard.press("Delete"), "error");
  await lab.replaceSource(FRAGMENT, "error");
  await expect(page.getByText("Which stage is this GLSL for?")).toBeVisible();
});

test("the miscompile example's wrong pass does not follow a shader that is pasted over it", async ({ lab, page }) => {
  for (const source of [await example("store-cache"), FRAGMENT.replace("vec4(1)", "gl_FragCoord")]) {
    await lab.chooseExample("Catching a miscompile");
    await lab.replaceSource(source);
    await expect(lab.pass("broken-store-cache")).toHaveCount(0);
    await expect(page.getByLabel("Recipe")).toHaveValue("-O");
  }
});

test("pasting a link into the editor opens the link, and the work stays", async ({ lab, page }) => {
  const passes = [{ name: "ccp", enabled: true }];
  const link = pack({ name: "theirs.spvasm", source: await example("rings"), passes });
  await lab.run(() => lab.type("; mine\n"));
  const mine = await lab.session();

  await lab.replaceSource(link.slice(0, -40), "error");
  await expect(page.getByRole("alert")).toContainText("Could not open the link: the link is cut short");
  expect(await lab.session()).toEqual(mine);

  const mailed = `Have a look: "${link.replace(/.{120}(?=.)/g, "$&\n")}"`;
  for (const paste of [() => lab.replaceSource(`${link}\n`), () => lab.replaceSource(mailed), () => lab.run(() => page.keyboard.insertText(link.split("#")[1]))]) {
    await lab.editor.focus();
    await paste();
    expect(await lab.session()).toMatchObject({ name: "theirs.spvasm", source: await example("rings"), passes });
    await lab.openRecent("; mine");
    expect(await lab.session()).toEqual(mine);
  }

  await lab.type("; ");
  await page.keyboard.insertText("https://example.org/releases#v1.2.3");
  await expect(lab.editor).toContainText("; https://example.org/releases#v1.2.3");
});
