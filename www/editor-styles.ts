// CodeMirror gives a document its rules in a <style> element, which the page's policy forbids.
// This has it use a constructed sheet, as it does by itself in a shadow root.

import { StyleModule } from "style-mod";

const sheet = new CSSStyleSheet();
document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];

// The page has one editor, and each call brings all of its rules.
StyleModule.mount = (_root, modules) => {
  sheet.replaceSync([modules].flat().map((module) => module.getRules()).join("\n"));
};
