// The input's CodeMirror editor.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { Annotation, Compartment, type Extension, StateEffect, type Text } from "@codemirror/state";
import { EditorView, type ViewUpdate, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";

import "./editor-styles";
import { linkLine, links } from "./editor-decor";
import { shading, spirv } from "./language";
import type { Decor, Diagnostic, Dispatch, Language } from "./ports";

/** Copying a longer text at every key would slow typing, so it is sent after a pause. */
const LONG_TEXT_CHARACTERS = 200_000;
const PAUSE_MILLISECONDS = 300;

/** Marks a change that came from the page, which need not hear of it. */
const fromPage = Annotation.define<boolean>();

const language = new Compartment();
const undoing = new Compartment();

function forLanguage(name: Language | undefined): Extension {
  const label = name ? `${name.toUpperCase()} source` : "SPIR-V assembly";
  return [name ? shading : spirv, EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" })];
}

export class Editor {
  private readonly view: EditorView;
  private pause?: number;
  private decor: Decor = {};
  private extras?: typeof import("./editor-extras");
  private errors: Diagnostic[] = [];

  constructor(
    private readonly dispatch: Dispatch,
    private readonly onEdit: () => void,
  ) {
    this.view = new EditorView({
      extensions: [
        language.of(forLanguage(undefined)),
        links(dispatch),
        undoing.of(history()),
        lineNumbers(),
        highlightActiveLine(),
        highlightSpecialChars(),
        placeholder("Paste SPIR-V assembly, GLSL, WGSL or a spirv-opt log, or drop a file."),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorView.updateListener.of((update) => this.changed(update)),
        EditorView.domEventHandlers({ blur: () => void (this.pause !== undefined && this.send()) }),
      ],
    });
  }

  mount(parent: HTMLElement): void {
    parent.append(this.view.dom);
    new ResizeObserver(() => this.keepCursorInView()).observe(parent);
  }

  /** If they can't be had, errors are still listed below the editor. */
  async loadExtras(): Promise<void> {
    const extras = await import("./editor-extras").catch(() => undefined);
    if (!extras || this.extras) return;
    this.extras = extras;
    this.view.dispatch({ effects: StateEffect.appendConfig.of(extras.extension) });
    this.markErrors(this.errors);
  }

  text(): string {
    return this.view.state.doc.toString();
  }

  setText(text: string): void {
    this.cancelPause();
    // The history starts afresh. Undoing into another document would put its text in place of this work.
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: text },
      selection: { anchor: 0 },
      effects: undoing.reconfigure([]),
      annotations: fromPage.of(true),
    });
    this.view.dispatch({ effects: undoing.reconfigure(history()) });
    // The editor alone: on a narrow screen, bringing it into view would scroll the whole page.
    this.view.scrollDOM.scrollTo(0, 0);
    this.markErrors([]);
  }

  markErrors(errors: Diagnostic[]): void {
    const { state } = this.view;
    this.errors = errors;
    if (!this.extras) return void (errors.length > 0 && this.loadExtras());
    const marks = errors.map(({ line, column, length, message }) => ({
      from: offset(state.doc, line, column),
      to: offset(state.doc, line, column + (length ?? Infinity)),
      severity: "error" as const,
      message,
    }));
    this.view.dispatch(this.extras.setDiagnostics(state, marks));
  }

  decorate(decor: Decor): void {
    const { view, decor: old } = this;
    this.decor = decor;
    if (decor.language !== old.language) view.dispatch({ effects: language.reconfigure(forLanguage(decor.language)) });
    if (decor.line === old.line) return;
    const start = decor.line && decor.line <= view.state.doc.lines ? view.state.doc.line(decor.line).from : undefined;
    view.dispatch({ effects: linkLine.of(start) });
    if (start === undefined || view.hasFocus) return;
    // The editor alone scrolls, and only if the line is out of sight.
    const { top, bottom } = view.lineBlockAt(start);
    const { scrollTop, clientHeight } = view.scrollDOM;
    if (top < scrollTop || bottom > scrollTop + clientHeight) view.scrollDOM.scrollTop = top - clientHeight / 2;
  }

  goTo(line: number, column: number): void {
    // The pane may be hidden until the page has drawn itself again.
    requestAnimationFrame(() => {
      const anchor = offset(this.view.state.doc, line, column);
      this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
      this.view.focus();
    });
  }

  /** The list of errors takes its room from the editor, and must not hide the line being typed. */
  private keepCursorInView(): void {
    if (this.view.hasFocus) this.view.dispatch({ scrollIntoView: true });
  }

  private changed(update: ViewUpdate): void {
    if (!update.docChanged || update.transactions.some((change) => change.annotation(fromPage))) return;
    this.onEdit();
    if (update.state.doc.length < LONG_TEXT_CHARACTERS) return this.send();
    this.cancelPause();
    this.pause = setTimeout(() => this.send(), PAUSE_MILLISECONDS);
    this.dispatch("Typing");
  }

  private send(): void {
    this.cancelPause();
    this.dispatch({ Edited: this.text() });
  }

  private cancelPause(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
  }
}

/** Columns count characters, and offsets count UTF-16 units. No mark starts in the indentation. */
function offset(text: Text, line: number, column: number): number {
  const { from, text: content } = text.line(Math.max(1, Math.min(line, text.lines)));
  const before = Array.from(content).slice(0, column - 1).join("");
  return from + Math.max(before.length, content.length - content.trimStart().length);
}
