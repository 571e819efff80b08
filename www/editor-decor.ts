// What links the editor to the other views: its ids, and the line of the selected instruction.

import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

import type { Dispatch } from "./ports";

const ID = /%[^\s;"=,]+/g;

const ids = new MatchDecorator({
  regexp: ID,
  decoration: ([name]) => Decoration.mark({ attributes: { "data-token": name } }),
});

const idMarks = ViewPlugin.define(
  (view) => ({
    marks: ids.createDeco(view),
    update(update: ViewUpdate): void {
      this.marks = ids.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

/** Takes the offset of a line's start. */
export const linkLine = StateEffect.define<number | undefined>();

const linkedLine = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, changes }) {
    const effect = effects.find((it) => it.is(linkLine)) as StateEffect<number | undefined> | undefined;
    if (!effect) return marks.map(changes);
    return effect.value === undefined ? Decoration.none : Decoration.set(Decoration.line({ class: "linked" }).range(effect.value));
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function links(dispatch: Dispatch): Extension {
  const follow = (view: EditorView): boolean => {
    const { head, empty } = view.state.selection.main;
    const line = view.state.doc.lineAt(head);
    const column = head - line.from;
    const id = [...line.text.matchAll(new RegExp(ID))].find(({ 0: name, index }) => index <= column && column <= index + name.length);
    if (!empty) return false;
    dispatch({ SourceLineClicked: line.number });
    if (id) dispatch({ Lit: id[0] });
    return true;
  };
  const handlers = EditorView.domEventHandlers({
    click: (_, view) => void follow(view),
    keydown: (event, view) => event.altKey && event.key === "Enter" && follow(view),
  });
  return [idMarks, linkedLine, handlers];
}
