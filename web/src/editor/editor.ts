// The editor and its row of files. Each file keeps its own selection and undo history.
// Tab is not bound, so that it always moves the focus on.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  tooltips,
} from "@codemirror/view";
import { button, download, element, find } from "../dom.ts";
import type { Analyser } from "../engine/analyser.ts";
import { FILE_BYTES } from "../limits.ts";
import { sizeInWords } from "../words.ts";
import { isExercise, isProlog, type SourceFile, withNewlines } from "../work/program.ts";
import type { Work } from "../work/work.ts";
import { assistance, reanalyse } from "./assistance.ts";
import { prolog } from "./language.ts";

export interface Place {
  file: string;
  line: number;
  column?: number;
}

/** Marks a change that came from the work, and so need not be reported back to it. */
const fromWork = Annotation.define<true>();
const markLine = StateEffect.define<number | null>();

const markedLine = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, change) {
    const start = change.effects.find((effect) => effect.is(markLine))?.value;
    if (start === undefined) return change.docChanged ? Decoration.none : marks;
    return start === null ? Decoration.none : Decoration.set(Decoration.line({ class: "marked-line" }).range(start));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Without the focus, only the editor scrolls. CodeMirror would scroll the page too, away from a picture on a phone. */
const scrollWithin = EditorView.scrollHandler.of((view, range) => {
  if (view.hasFocus) return false;
  const { top, bottom } = view.lineBlockAt(range.head);
  const { scrollTop, clientHeight } = view.scrollDOM;
  const isInView = top >= scrollTop && bottom + view.defaultLineHeight <= scrollTop + clientHeight;
  if (!isInView) view.scrollDOM.scrollTop = top - clientHeight / 2;
  return true;
});

export class Editor {
  file?: SourceFile;
  private work?: Work;
  private readonly view = new EditorView({ parent: find("div", "editor") });
  /** The files that have been opened, and their states when they were last left. */
  private readonly states = new WeakMap<SourceFile, EditorState>();

  constructor(
    private readonly analyser: Analyser,
    private readonly run: () => void,
  ) {}

  open(work: Work): void {
    this.work = work;
    this.file = undefined;
    this.refresh();
  }

  /** Catches up with changes to the files that were not typed. */
  refresh(): void {
    const files = this.work?.program.files ?? [];
    this.show(this.file && files.includes(this.file) ? this.file : (files.find((file) => file.load) ?? files.at(0)));
  }

  show(file: SourceFile | undefined): void {
    this.view.dispatch({ effects: markLine.of(null) });
    if (this.file && this.states.has(this.file)) this.states.set(this.file, this.view.state);
    const isNew = file !== this.file;
    this.file = file;
    const content = file?.content;
    find("div", "editor").hidden = typeof content !== "string";
    find("div", "no-editor").hidden = typeof content === "string";
    if (file && typeof content === "string") this.showText(file, withNewlines(content), isNew);
    else this.showPlaceholder(file);
    this.drawTabs();
  }

  /** Puts the cursor at a place. */
  goTo({ file, line, column = 1 }: Place): void {
    if (!this.showNamed(file)) return;
    const { from, to } = this.line(line);
    this.select(Math.min(from + Math.max(column - 1, 0), to));
    this.view.dispatch({ effects: markLine.of(from) });
  }

  /** Marks a line, and leaves the focus and the page's own scrolling as they are. */
  mark(place: Place | null): void {
    if (!place || !this.showNamed(place.file)) {
      this.view.dispatch({ effects: markLine.of(null) });
      return;
    }
    const { from } = this.line(place.line);
    this.view.dispatch({ effects: [markLine.of(from), EditorView.scrollIntoView(from)] });
  }

  focus(): void {
    this.view.focus();
  }

  reanalyse(): void {
    this.view.dispatch({ effects: reanalyse.of(null) });
  }

  private line(number: number): { from: number; to: number } {
    const { doc } = this.view.state;
    return doc.line(Math.max(1, Math.min(number, doc.lines)));
  }

  private select(anchor: number): void {
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.view.focus();
  }

  /** The engine's paths start at /home. */
  private showNamed(path: string): boolean {
    const file = this.work?.file(path.replace(/^\/home\//, ""));
    if (file && file !== this.file) this.show(file);
    return typeof file?.content === "string";
  }

  private showText(file: SourceFile, text: string, isNew: boolean): void {
    const state = this.states.get(file) ?? this.newState(file, text);
    this.states.set(file, state);
    if (state !== this.view.state) this.view.setState(state);
    if (isNew) this.view.dispatch({ effects: EditorView.scrollIntoView(state.selection.main.head, { y: "center" }) });
    if (state.doc.toString() !== text) {
      // As an edit, so that the user can undo what a query or a dropped file did.
      this.view.dispatch({
        changes: { from: 0, to: state.doc.length, insert: text },
        annotations: [fromWork.of(true), isolateHistory.of("full")],
      });
    }
    this.reanalyse();
  }

  private showPlaceholder(file: SourceFile | undefined): void {
    if (file) this.states.delete(file);
    const reason =
      file && file.content.length > FILE_BYTES ? `is larger than ${sizeInWords(FILE_BYTES)}` : "is not UTF-8 text";
    find("div", "no-editor").replaceChildren(
      element(
        "p",
        {},
        file
          ? `${file.name} ${reason}, so it cannot be edited here.`
          : "There are no files. Make one with +, or drop one here.",
      ),
      file ? button("Download", () => download(file.name, file.content)) : "",
    );
  }

  private newState(file: SourceFile, doc: string): EditorState {
    const { work } = this;
    const assistant = assistance({
      ask: (question) =>
        work && isProlog(file.name)
          ? this.analyser.ask(work, (api) => question(api, file.name))
          : Promise.resolve(null),
      goTo: (name, offset) => {
        if (this.showNamed(name)) this.select(offset);
      },
    });
    const extensions = [
      lineNumbers(),
      history(),
      highlightSpecialChars(),
      bracketMatching(),
      closeBrackets(),
      indentUnit.of("    "),
      tooltips({ parent: document.body }),
      markedLine,
      scrollWithin,
      isProlog(file.name) || isExercise(file.name) ? [prolog, EditorView.lineWrapping] : [],
      assistant,
      keymap.of([
        { key: "Mod-Enter", run: () => (this.run(), true) },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
        ...lintKeymap,
      ]),
      EditorView.contentAttributes.of({ "aria-label": "Editor" }),
      // The page takes a dropped file as a file. The editor would paste its text.
      EditorView.domEventHandlers({ drop: (event) => (event.dataTransfer?.files.length ?? 0) > 0 }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged && !update.transactions.some((change) => change.annotation(fromWork)))
          work?.edit(file, update.state.doc.toString());
      }),
    ];
    return EditorState.create({ doc, extensions });
  }

  /** Forgets a file's state, as its name decides its colours. */
  renamed(file: SourceFile): void {
    this.states.delete(file);
    this.refresh();
  }

  // A query may write hundreds of files, so those get a tab only once they are opened.
  private drawTabs(): void {
    const row = find("div", "file-tabs");
    const hadFocus = row.contains(document.activeElement);
    const files =
      this.work?.program.files.filter((file) => !file.written || file === this.file || this.states.has(file)) ?? [];
    row.replaceChildren(
      ...files.map((file) => button(file.name, () => this.show(file), { ariaCurrent: String(file === this.file) })),
    );
    const current = row.querySelector<HTMLElement>("[aria-current=true]");
    if (current) row.scrollLeft = current.offsetLeft + current.offsetWidth - row.clientWidth;
    if (hadFocus) current?.focus();
  }
}
