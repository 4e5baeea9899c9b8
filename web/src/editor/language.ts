// Colours that need no analysis, and so are there at once: comments, quoted text, numbers and variables.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

interface State {
  inComment: boolean;
  inClause: boolean;
  indentation: number;
}

const NUMBER = /^(0'(\\.|''|.)|0[xob][\da-f]+|\d+(_\d+)*(\.\d+)?(e[+-]?\d+)?)/i;
const QUOTED = /^(['"`])(\\.|(?!\1)[^\\])*\1?/;

function token(stream: StringStream, state: State): string | null {
  if (state.inComment || stream.match("/*")) {
    state.inComment = !stream.match(/^.*?\*\//);
    if (state.inComment) stream.skipToEnd();
    return "comment";
  }
  if (stream.eatSpace()) return null;
  if (stream.match(/^%.*/)) return "comment";
  state.indentation = stream.indentation();
  const opensClause = !state.inClause;
  state.inClause = !stream.match(/^\.(?=\s|%|$)/);
  if (!state.inClause) return null;
  if (stream.match(NUMBER)) return "number";
  if (stream.match(QUOTED)) return "string";
  if (stream.match(/^[\p{Lu}_][\p{L}\p{N}_]*/u)) return "variableName";
  if (stream.match(/^[\p{L}\p{N}_]+/u)) return opensClause ? "heading" : null;
  if (!stream.match(/^[-+*/\\^<>=~:.?@#&$]+/)) stream.next();
  return null;
}

export const prolog = [
  StreamLanguage.define<State>({
    name: "prolog",
    startState: () => ({ inComment: false, inClause: false, indentation: 0 }),
    token,
    // Inside a clause, a line keeps the indentation of the one before, unless that one has the head.
    indent(state, _, context) {
      if (state.inComment) return null;
      if (!state.inClause) return 0;
      return Math.max(context.unit, state.indentation);
    },
    languageData: { commentTokens: { line: "%" }, closeBrackets: { brackets: ["(", "[", "{"] } },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.comment, class: "pl-comment" },
      { tag: tags.number, class: "pl-number" },
      { tag: tags.string, class: "pl-text" },
      { tag: tags.variableName, class: "pl-variable" },
      { tag: tags.heading, class: "pl-head" },
    ]),
  ),
];
