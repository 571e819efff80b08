// The debugger's marks in the editor: breakpoints, the line that has just run, and values.

import { type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutter } from "@codemirror/view";

import type { Dispatch, SourceMarks } from "./ports";

export const setSourceMarks = StateEffect.define<SourceMarks | undefined>();

class Breakpoint extends GutterMarker {
  override elementClass = "breakpoint";
}

interface Shown {
  isOn: boolean;
  breakpoints: RangeSet<GutterMarker>;
  lines: DecorationSet;
}

const NOTHING: Shown = { isOn: false, breakpoints: RangeSet.empty, lines: Decoration.none };

function place({ current, breakpoints, values }: SourceMarks, text: Text): Shown {
  const exists = (line: number): boolean => line >= 1 && line <= text.lines;
  const lines = values.filter(([line]) => exists(line)).map(([line, value]) => Decoration.line({ attributes: { "data-value": value } }).range(text.line(line).from));
  if (current !== undefined && exists(current)) lines.push(Decoration.line({ class: "current" }).range(text.line(current).from));
  return {
    isOn: true,
    breakpoints: RangeSet.of(breakpoints.filter(exists).map((line) => new Breakpoint().range(text.line(line).from)), true),
    lines: Decoration.set(lines, true),
  };
}

const shown = StateField.define<Shown>({
  create: () => NOTHING,
  update(old, { effects, changes, state }) {
    const effect = effects.find((it) => it.is(setSourceMarks)) as StateEffect<SourceMarks | undefined> | undefined;
    if (!effect) return { ...old, breakpoints: old.breakpoints.map(changes), lines: old.lines.map(changes) };
    return effect.value ? place(effect.value, state.doc) : NOTHING;
  },
  provide: (field) => [
    EditorView.decorations.from(field, ({ lines }) => lines),
    EditorView.editorAttributes.from(field, ({ isOn }) => ({ class: isOn ? "stepping" : "" })),
  ],
});

/** A click in its gutter sets or clears a breakpoint, and so does F9 at the cursor. */
export function stepping(dispatch: Dispatch): Extension {
  const toggle = (view: EditorView, offset: number): boolean => {
    const { isOn } = view.state.field(shown);
    if (isOn) dispatch({ BreakpointClicked: view.state.doc.lineAt(offset).number });
    return isOn;
  };
  return [
    shown,
    gutter({
      class: "breakpoints",
      renderEmptyElements: true,
      markers: (view) => view.state.field(shown).breakpoints,
      domEventHandlers: { click: (view, { from }) => toggle(view, from) },
    }),
    EditorView.domEventHandlers({ keydown: ({ key }, view) => key === "F9" && toggle(view, view.state.selection.main.head) }),
  ];
}
