// The input's CodeMirror editor.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { Annotation, type ChangeSet, Compartment, EditorState, type Extension, StateEffect, type Text, type Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";

import "./editor-styles";
import { linkLine, links } from "./editor-decor";
import { FileEditor } from "./editor-files";
import { shading, spirv } from "./language";
import type { Decor, Diagnostic, Dispatch, LineNote } from "./ports";

/** Copying a longer text at every key would slow typing, so it is sent after a pause. */
const LONG_TEXT_CHARACTERS = 200_000;
const PAUSE_MILLISECONDS = 300;

/** A permalink, or its fragment. One that is damaged is still a link, and the engine says what is wrong. */
const LINK = /^\s*([^\s#]*#)?v\d+\.[\w-]{16}\S*\s*$/;
/** One as mail or a terminal gives it: after a few words that are no comment, in quotes, or wrapped. */
const LINK_IN_PROSE = /^\s*(?:[\w:,]+\s+){0,8}["']?[^\s#]*(#v\d+\.[\w-]{16}(?:[\w-]|\r?\n[ \t]*(?=[\w-]))*)["']?\s*$/;
/** A longer paste of many lines is a text, and is not looked at. */
const MOST_LINK_CHARACTERS = 100_000;

export interface Edit {
  changes: ChangeSet;
  /** The text after it. */
  text: Text;
  /** Whether it puts another text in the place of this one, as pasting over it does. */
  isReplacement: boolean;
}

/** Marks a change that came from the page, which need not hear of it. */
const fromPage = Annotation.define<boolean>();

const language = new Compartment();
const undoing = new Compartment();

function forLanguage(name: string | undefined): Extension {
  const label = name ? `${name.toUpperCase()} source` : "SPIR-V assembly";
  return [name ? shading : spirv, EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" })];
}

function common(dispatch: Dispatch): Extension {
  return [links(dispatch), lineNumbers(), highlightActiveLine(), highlightSpecialChars(), keymap.of([...defaultKeymap, ...historyKeymap])];
}

export class Editor {
  private readonly view: EditorView;
  private files?: FileEditor;
  private pause?: number;
  private steppedLine?: number;
  private decor: Decor = {};
  private extras?: typeof import("./editor-extras");
  private errors: Diagnostic[] = [];
  private notes: LineNote[] = [];

  constructor(
    private readonly dispatch: Dispatch,
    private readonly onEdit: (edit: Edit) => void,
  ) {
    this.view = new EditorView({
      extensions: [
        language.of(forLanguage(undefined)),
        undoing.of(history()),
        common(dispatch),
        placeholder("Paste SPIR-V assembly, GLSL, HLSL, WGSL or a spirv-opt log, or drop files."),
        EditorState.transactionFilter.of((change) => (this.opensLink(change) ? [] : change)),
        EditorView.updateListener.of((update) => this.changed(update)),
        EditorView.domEventHandlers({ blur: () => void (this.pause !== undefined && this.send()) }),
      ],
    });
  }

  mount(parent: HTMLElement): void {
    parent.append(this.shownView().dom);
    new ResizeObserver(() => this.keepCursorInView()).observe(parent);
  }

  /** If they can't be had, errors are still listed below the editor. */
  async loadExtras(): Promise<void> {
    const extras = await import("./editor-extras").catch(() => undefined);
    if (!extras || this.extras) return;
    this.extras = extras;
    for (const view of [this.view, this.files?.view]) view?.dispatch({ effects: StateEffect.appendConfig.of(extras.extension(this.dispatch)) });
    this.markErrors(this.errors);
    this.annotate(this.notes);
    this.markSteps();
  }

  annotate(notes: LineNote[]): void {
    this.notes = notes;
    if (this.extras) this.shownView().dispatch({ effects: this.extras.setNotes.of(notes) });
  }

  setText(text: string): void {
    this.cancelPause();
    this.files?.forget();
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
    const view = this.shownView();
    const { state } = view;
    this.errors = errors;
    if (!this.extras) return void (errors.length > 0 && this.loadExtras());
    const marks = errors.filter(({ file }) => file === (this.decor.file?.tab ?? 0)).map(({ line, column, length, message }) => ({
      from: offset(state.doc, line, column),
      to: offset(state.doc, line, column + (length ?? Infinity)),
      severity: "error" as const,
      message,
    }));
    view.dispatch(this.extras.setDiagnostics(state, marks));
  }

  decorate(decor: Decor): void {
    const [old, oldView] = [this.decor, this.shownView()];
    this.decor = decor;
    if (decor.language !== old.language) this.view.dispatch({ effects: language.reconfigure(forLanguage(decor.language)) });
    if (decor.file) this.files ??= new FileEditor(this.dispatch, () => [shading, history(), common(this.dispatch), this.extras?.extension(this.dispatch) ?? []]);
    const isOtherFile = decor.file && this.files?.show(decor.file);
    const view = this.shownView();
    if (view !== oldView) oldView.dom.replaceWith(view.dom);
    const isNewView = view !== oldView || isOtherFile;
    if (isNewView) this.markErrors(this.errors);
    if (decor.marks ?? old.marks) this.markSteps();
    if (isNewView || decor.line !== old.line) {
      view.dispatch({ effects: linkLine.of(lineStart(view.state.doc, decor.line)) });
      this.scrollTo(decor.line);
    }
  }

  goTo(line: number, column: number): void {
    // The pane may be hidden until the page has drawn itself again.
    requestAnimationFrame(() => {
      const view = this.shownView();
      const anchor = offset(view.state.doc, line, column);
      view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
      view.focus();
    });
  }

  /** It waits for the page to draw its part of the step, so that the browser lays both out at once. */
  private markSteps(): void {
    requestAnimationFrame(() => {
      if (this.extras) this.shownView().dispatch({ effects: this.extras.setSourceMarks.of(this.decor.marks) });
      if (this.decor.marks?.current !== this.steppedLine) this.scrollTo(this.decor.marks?.current);
      this.steppedLine = this.decor.marks?.current;
    });
  }

  /** The editor alone scrolls, and only if the line is out of sight and nobody is typing. */
  private scrollTo(line: number | undefined): void {
    const view = this.shownView();
    const start = lineStart(view.state.doc, line);
    if (start === undefined || view.hasFocus) return;
    const { top, bottom } = view.lineBlockAt(start);
    const { scrollTop, clientHeight } = view.scrollDOM;
    if (top < scrollTop || bottom > scrollTop + clientHeight) view.scrollDOM.scrollTop = top - clientHeight / 2;
  }

  private shownView(): EditorView {
    return (this.decor.file && this.files?.view) ?? this.view;
  }

  /** The list of errors takes its room from the editor, and must not hide the line being typed. */
  private keepCursorInView(): void {
    if (this.shownView().hasFocus) this.shownView().dispatch({ scrollIntoView: true });
  }

  /** A link that is pasted or dropped is opened, as a file that holds one is. */
  private opensLink(change: Transaction): boolean {
    if (!change.isUserEvent("input")) return false;
    let link = "";
    change.changes.iterChanges((...[, , , , inserted]) => (link = inserted.length < MOST_LINK_CHARACTERS || inserted.lines < 4 ? inserted.toString() : ""));
    if (link.length < MOST_LINK_CHARACTERS) link = LINK_IN_PROSE.exec(link)?.[1]?.replace(/\s/g, "") ?? link;
    if (!LINK.test(link)) return false;
    const bytes = new TextEncoder().encode(link);
    // The page may answer with a change to the editor, which can't be made during this one.
    queueMicrotask(() => this.dispatch({ FileRead: { name: "the link", bytes } }));
    return true;
  }

  private changed(update: ViewUpdate): void {
    if (!update.docChanged || update.transactions.some((change) => change.annotation(fromPage))) return;
    const isReplacement = replacesText(update);
    this.onEdit({ changes: update.changes, text: update.state.doc, isReplacement });
    if (isReplacement || update.state.doc.length < LONG_TEXT_CHARACTERS) return this.send(isReplacement);
    this.cancelPause();
    this.pause = setTimeout(() => this.send(), PAUSE_MILLISECONDS);
    this.dispatch("Typing");
  }

  private send(isReplacement = false): void {
    this.cancelPause();
    const text = this.view.state.doc.toString();
    this.dispatch(isReplacement ? { Replaced: text } : { Edited: text });
  }

  private cancelPause(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
  }
}

/** All of the text goes at once, or most of it gives way to more than one key's worth, or a paste dwarfs it. */
function replacesText({ changes, transactions }: ViewUpdate): boolean {
  let kept = 0;
  changes.iterGaps((_from, _to, length) => (kept += length));
  const inserted = changes.newLength - kept;
  if (inserted <= 1) return kept === 0 && changes.length > 1;
  return kept <= changes.length / 2 || (kept < inserted / 4 && transactions.some((change) => change.isUserEvent("input")));
}

function lineStart(text: Text, line: number | undefined): number | undefined {
  return line && line <= text.lines ? text.line(line).from : undefined;
}

/** Columns count characters, and offsets count UTF-16 units. No mark starts in the indentation. */
function offset(text: Text, line: number, column: number): number {
  const { from, text: content } = text.line(Math.max(1, Math.min(line, text.lines)));
  const before = Array.from(content).slice(0, column - 1).join("");
  return from + Math.max(before.length, content.length - content.trimStart().length);
}
