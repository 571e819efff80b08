// The parts of the editor that the first paint can do without: search, and marks for errors.

import { lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { keymap } from "@codemirror/view";

export { setDiagnostics } from "@codemirror/lint";

export const extension = [
  highlightSelectionMatches({ wholeWords: true }),
  search({ top: true }),
  keymap.of([...searchKeymap, ...lintKeymap]),
];
