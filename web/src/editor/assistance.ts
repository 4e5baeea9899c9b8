// What the language server's analysis adds to the editor: diagnostics, the colours of calls, hover, completion and definitions.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { type Diagnostic as Lint, linter, lintGutter } from "@codemirror/lint";
import { type Extension, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, hoverTooltip, keymap, activateHover } from "@codemirror/view";
import type { Remote } from "comlink";
import type { Diagnostic, Documentation } from "hornbill/tooling";
import { element } from "../dom.ts";
import type { AnalysisApi } from "../engine/analysis.worker.ts";

export interface Assistant {
  /** Asks about the file in the editor. */
  ask<Result>(question: (api: Remote<AnalysisApi>, file: string) => Promise<Result>): Promise<Result | null>;
  goTo(file: string, offset: number): void;
}

/** Asks for a new analysis though the text is the same: another file has changed, say. */
export const reanalyse = StateEffect.define();
const setColours = StateEffect.define<DecorationSet>();

const colours = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, change) =>
    change.effects.findLast((effect) => effect.is(setColours))?.value ?? marks.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

const ANALYSED_COLOURS = ["head", "call", "bundledCall", "operator"];
const COMPLETION_ICONS = { variable: "variable", predicate: "function", library: "namespace" };

function describe({ synopsis, text, home }: Documentation): HTMLElement {
  return element(
    "div",
    { className: "documentation" },
    element("code", {}, synopsis),
    element("p", {}, text),
    element("small", {}, home),
  );
}

function toLint({ from, to, severity, message, notes, helps, fixes }: Diagnostic, analysed: Text): Lint {
  const actions = fixes.map(({ title, edits }) => ({
    name: title,
    apply(view: EditorView): void {
      // The offsets are those of the analysed text. After an edit, a new analysis is on its way.
      if (view.state.doc === analysed) view.dispatch({ changes: edits });
    },
  }));
  const within = (offset: number): number => Math.min(offset, analysed.length);
  return { from: within(from), to: within(to), severity, message: [message, ...notes, ...helps].join("\n"), actions };
}

export function assistance(assistant: Assistant): Extension {
  async function inspect(view: EditorView): Promise<Lint[]> {
    const { doc } = view.state;
    const found = await assistant.ask((api, file) => api.inspect(file));
    if (!found || view.state.doc !== doc) return [];
    const marks = found.colours
      .filter(({ from, to, colour }) => from < to && ANALYSED_COLOURS.includes(colour))
      .map(({ from, to, colour }) => Decoration.mark({ class: `pl-${colour}` }).range(from, to));
    view.dispatch({ effects: setColours.of(Decoration.set(marks, true)) });
    return found.diagnostics.map((diagnostic) => toLint(diagnostic, doc));
  }

  async function complete(context: CompletionContext): Promise<CompletionResult | null> {
    if (!context.explicit && !context.matchBefore(/\w{2}$/)) return null;
    const found = await assistant.ask((api, file) => api.complete(file, context.pos));
    if (!found) return null;
    const options = found.options.map(({ label, text, kind, documentation }) => ({
      label,
      apply: text,
      type: COMPLETION_ICONS[kind],
      info: documentation ? () => describe(documentation) : undefined,
    }));
    return { from: found.from, options };
  }

  async function goToDefinition(view: EditorView): Promise<void> {
    const place = await assistant.ask((api, file) => api.definition(file, view.state.selection.main.head));
    if (place) assistant.goTo(place.file, place.from);
  }

  return [
    colours,
    linter(inspect, {
      delay: 400,
      needsRefresh: (update) =>
        update.transactions.some(({ effects }) => effects.some((effect) => effect.is(reanalyse))),
    }),
    lintGutter(),
    // Nothing is selected at first, so that Enter after a finished word starts a new line.
    autocompletion({ override: [complete], selectOnOpen: false, icons: false }),
    hoverTooltip(
      async (_, at) => {
        const found = await assistant.ask((api, file) => api.hover(file, at));
        return found && { pos: found.from, end: found.to, above: true, create: () => ({ dom: describe(found) }) };
      },
      { hideOnChange: true },
    ),
    keymap.of([
      { key: "F12", run: (view) => (void goToDefinition(view), true) },
      {
        key: "F1",
        run: (view) => (
          activateHover(view, view.state.selection.main.head, 1, {
            until: (change) => change.docChanged || !!change.selection,
          }),
          true
        ),
      },
    ]),
  ];
}
