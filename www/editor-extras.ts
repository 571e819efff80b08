// The parts of the editor that the first paint can do without: search, marks for errors, notes on lines, and the debugger's marks.

import { lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";

import { annotations } from "./editor-notes";
import { stepping } from "./editor-stepping";
import type { Dispatch } from "./ports";

export { setDiagnostics } from "@codemirror/lint";

export { setNotes } from "./editor-notes";

export { setSourceMarks } from "./editor-stepping";

export const extension = (dispatch: Dispatch): Extension => [
  annotations(dispatch),
  stepping(dispatch),
  highlightSelectionMatches({ wholeWords: true }),
  search({ top: true }),
  keymap.of([...searchKeymap, ...lintKeymap]),
];
