//! Works out what the author of an unreadable clause meant.
//!
//! The reader only reports where it got stuck. This module splits the clause into tokens again,
//! tries the well-known mistakes in turn, and falls back on describing the problem as it is.

use super::chars::{is_symbol_char, starts_variable};
use super::layout::line_end;
use super::lexer::{Kind, Lexer, Token};
use super::problem::{Failure, Problem};
use super::{ClauseScanner, Operators, ReadOptions, Span, SyntaxError};
use crate::term::Heap;

/// Operators that come with a library.
const LIBRARY_OPERATORS: &[(&str, &str)] = &[
    ("clpfd", "#= #\\= #< #> #=< #>= in ins in_set .. #<==> #==> #<== #\\/ #/\\ #\\"),
    ("clpb", "~ #"),
    ("chr", "<=> ==> chr_constraint chr_type"),
];

/// Spellings from other languages, and what Prolog has in their place.
const FOREIGN_OPERATORS: &[(&str, &str)] = &[
    ("<= ≤", "write `=<`"),
    ("≥", "write `>=`"),
    ("#<= <=# =<#", "write `#=<`"),
    ("#=>", "write `#>=`, or `#==>` for an implication"),
    ("#== #=:= =#", "write `#=`"),
    ("#=\\= #/= #<> #!= \\=#", "write `#\\=`"),
    ("@<=", "write `@=<`"),
    ("!= !== <> /= =/= ~= ≠", "write `\\=` for terms that do not unify, or `=\\=` for numbers"),
    ("===", "write `==` for identical terms, or `=:=` for equal numbers"),
    ("&& & and ∧", WRITE_A_COMMA),
    ("|| or ∨", "write `;` for \"or\""),
    ("not ¬", "write `\\+ Goal` or `not(Goal)`"),
    ("if then else", "write `( Condition -> Then ; Else )`, and `Head :- Body` for a rule"),
    ("<- ← :– :— :−", "write `:-`"),
    ("+= -= *= ++ --", "a variable keeps its value: give the new one a name, as in `M is N + 1`"),
    ("– — −", "write the plain minus sign `-`"),
    ("×", "write `*`"),
    ("÷", "write `/`"),
];

const WRITE_A_COMMA: &str = "write a comma for \"and\"";

const TYPOGRAPHIC_QUOTES: [char; 9] = ['‘', '’', '‚', '´', '“', '”', '„', '«', '»'];

const MOST_TOKENS: usize = 1 << 14;

struct Finding {
    span: Span,
    cause: String,
    hint: Option<String>,
    repairs: Vec<(Span, String)>,
    related: Option<(Span, String)>,
    library: Option<&'static str>,
    /// Set when the clause's own full stop cannot be trusted.
    next: Option<usize>,
}

fn finding(span: Span, cause: impl Into<String>) -> Finding {
    Finding {
        span,
        cause: cause.into(),
        hint: None,
        repairs: Vec::new(),
        related: None,
        library: None,
        next: None,
    }
}

impl Finding {
    fn hint(self, hint: impl Into<String>) -> Finding {
        Finding { hint: Some(hint.into()), ..self }
    }

    fn repair(mut self, span: Span, replacement: impl Into<String>) -> Finding {
        self.repairs.push((span, replacement.into()));
        self
    }

    fn related(self, span: Span, label: &str) -> Finding {
        Finding { related: Some((span, label.to_owned())), ..self }
    }

    fn resume_at(self, next: usize) -> Finding {
        Finding { next: Some(next), ..self }
    }
}

struct Scene<'a> {
    heap: &'a Heap,
    ops: &'a Operators,
    options: &'a ReadOptions,
    text: &'a str,
    problem: Problem,
    /// The token at which reading stopped.
    stuck: Span,
    /// The clause's tokens before it; of a huge clause, only the latest.
    before: Vec<Token>,
}

#[cold]
pub(super) fn diagnose(
    heap: &mut Heap,
    ops: &Operators,
    text: &str,
    start: usize,
    options: &ReadOptions,
    failure: Failure,
) -> SyntaxError {
    let formal = failure.formal(text);
    let mut lexer = Lexer::new(text, start, options);
    let is_too_large = failure.problem == Problem::TooLarge;
    let mut before = Vec::new();
    while let Ok(token) = lexer.next(heap, false)
        && token.kind != Kind::EndOfText
        && token.end <= failure.span.start
        && !is_too_large
    {
        if before.len() == MOST_TOKENS {
            before.drain(..MOST_TOKENS / 2);
        }
        before.push(token);
    }
    let Failure { problem, span: stuck } = failure;
    let scene = Scene { heap, ops, options, text, problem, stuck, before };
    let Finding { span, cause, hint, repairs, related, library, next } = (scene.foreign_comment())
        .or_else(|| scene.typographic_quote())
        .or_else(|| scene.runaway_quote())
        .unwrap_or_else(|| scene.describe());
    let next = next
        .or_else(|| ClauseScanner::starting_at(start, options).scan(text))
        .unwrap_or(text.len());
    SyntaxError { formal, span, cause, hint, repairs, related, library, next, is_too_large }
}

fn listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

fn closer(open: &str) -> char {
    match open {
        "[" => ']',
        "{" => '}',
        _ => ')',
    }
}

impl Scene<'_> {
    fn spelling(&self, span: &Span) -> &str {
        &self.text[span.clone()]
    }

    /// A token for a message, cut short if it is long.
    fn shown(&self, span: &Span) -> String {
        let line = self.spelling(span).lines().next().unwrap_or_default();
        match line.char_indices().nth(30) {
            Some((cut, _)) => format!("`{}…`", &line[..cut]),
            None => format!("`{line}`"),
        }
    }

    fn previous(&self) -> Span {
        self.before.last().map_or(self.stuck.start..self.stuck.start, |token| token.span())
    }

    /// What stands on the line before `at`.
    fn line_before(&self, at: usize) -> &str {
        self.text[..at].rsplit('\n').next().unwrap_or_default()
    }

    /// The stuck token and those before it on its line or the line of the last, nearest first.
    fn nearby(&self) -> impl Iterator<Item = Span> {
        let last = self.previous().start;
        let line_start = last - self.line_before(last).len();
        let earlier = self.before.iter().rev().take_while(move |token| token.start >= line_start);
        std::iter::once(self.stuck.clone()).chain(earlier.map(|token| token.span()))
    }

    /// The end of the first line from `at` on that ends in a full stop, whatever its quotes.
    fn after_stopped_line(&self, mut at: usize) -> usize {
        for line in self.text[at..].split_inclusive('\n') {
            at += line.len();
            let code = line.rsplit_once('%').map_or(line, |(code, _)| code);
            if line.trim_end().ends_with('.') || code.trim_end().ends_with('.') {
                break;
            }
        }
        at
    }

    fn foreign_comment(&self) -> Option<Finding> {
        let span = self.nearby().find(|span| {
            let opens_line = || self.line_before(span.start).trim().is_empty();
            let opens_clause = self.before.first().is_none_or(|first| first.start == span.start);
            let after_goal = || self.line_before(span.start).trim_end().ends_with([',', '-']);
            match self.spelling(span) {
                "#" | "##" | "--" => opens_clause,
                marker => {
                    marker.starts_with("//") && (opens_clause || opens_line() || after_goal())
                }
            }
        })?;
        let cause = format!("{} does not start a comment in Prolog", self.shown(&span));
        let found = finding(span.clone(), cause)
            .hint("write `% comment` or `/* comment */`")
            .repair(span.clone(), "%");
        // On its own before a clause, the line can be skipped without losing the clause.
        let alone = self.before.first().is_none_or(|first| first.start == span.start);
        Some(if alone { found.resume_at(line_end(self.text, span.start)) } else { found })
    }

    fn typographic_quote(&self) -> Option<Finding> {
        let symbols = self.nearby().filter(|span| self.spelling(span).starts_with(is_symbol_char));
        let (at, quote) = (symbols.filter_map(|span| {
            let (at, quote) = self.spelling(&span).match_indices(TYPOGRAPHIC_QUOTES).next()?;
            Some((span.start + at, quote))
        }))
        .last()?;
        let plain = if "‘’‚´".contains(quote) { '\'' } else { '"' };
        let found = finding(at..at + quote.len(), format!("{quote} is a typographic quote"));
        let hint = format!("word processors put these in: type the plain quote {plain} instead");
        let found = found.hint(hint).repair(at..at + quote.len(), plain);
        Some(found.resume_at(self.after_stopped_line(at)))
    }

    /// A quote that closes too early or too late, so that the text after it is read as code.
    fn runaway_quote(&self) -> Option<Finding> {
        let previous = self.previous();
        let quote = self.spelling(&previous).chars().next().filter(|c| "'\"`".contains(*c));
        if let Some(quote) = quote.filter(|_| self.spelling(&previous).contains('\n')) {
            return Some(self.unclosed_quote(previous.start, quote));
        }
        let word_follows = self.spelling(&self.stuck).starts_with(char::is_alphanumeric);
        let quote = quote.filter(|_| word_follows && previous.end == self.stuck.start)?;
        let found = finding(previous.end - 1..previous.end, "this quote ends the quoted text");
        let hint = format!("write \\{quote} for a quote inside the text, or close an earlier one");
        Some(found.hint(hint).resume_at(self.after_stopped_line(previous.end)))
    }

    fn unclosed_quote(&self, at: usize, quote: char) -> Finding {
        let hint = if self.text[at..line_end(self.text, at)].contains(&format!("\\{quote}")) {
            format!("\\{quote} does not close it: write \\\\ for a backslash")
        } else {
            format!("add the closing {quote}")
        };
        let found = finding(at..at + 1, "this quote is never closed").hint(hint);
        found.resume_at(self.after_stopped_line(at))
    }

    fn describe(&self) -> Finding {
        let (stuck, shown) = (self.stuck.clone(), self.shown(&self.stuck));
        match &self.problem {
            Problem::IllegalCharacter(c) => {
                finding(stuck, format!("the character U+{:04X} is not allowed here", *c as u32))
                    .hint("it may be invisible: delete it, or put it in quotes")
            }
            Problem::IllegalNumber => finding(stuck, format!("{shown} is not a number")),
            Problem::FloatOverflow => finding(stuck, format!("{shown} is too large for a float")),
            Problem::UnknownEscape(_) => finding(stuck, format!("unknown escape sequence {shown}"))
                .hint("write \\\\ for a backslash"),
            Problem::ShortUnicodeEscape => {
                finding(stuck, "\\u needs four hexadecimal digits, and \\U eight")
                    .hint("write \\\\ for a backslash")
            }
            Problem::NoSuchCharacter => finding(stuck, format!("{shown} is not a character")),
            Problem::UnclosedQuote(quote) => self.unclosed_quote(stuck.start, *quote),
            Problem::UnclosedComment => finding(stuck, "this comment is never closed")
                .hint("add `*/`; comments nest, so each `/*` inside needs its own"),
            Problem::OperatorExpected => (self.unknown_operator())
                .or_else(|| self.misplaced_bracket())
                .or_else(|| self.misplaced_dot())
                .unwrap_or_else(|| self.missing_operator()),
            Problem::OperandExpected { after } => self.missing_operand(after.clone()),
            Problem::PriorityClash { outer, inner } => {
                let (outer, inner) = (self.heap.text(*outer), self.heap.text(*inner));
                let hint = match (outer, inner) {
                    (":-", ":-") => "the clause before the second `:-` may lack its full stop",
                    (_, "=>") | ("=>", _) => "\"greater than or equal\" is written `>=`",
                    _ => "add brackets, or join two comparisons with a comma",
                };
                let cause = format!("`{inner}` cannot be an operand of `{outer}` without brackets");
                finding(stuck, cause).hint(hint)
            }
            Problem::AfterListTail => finding(stuck, "only one term can follow `|` in a list")
                .hint("the elements come first, as in `[A, B|Rest]`"),
            Problem::KeyExpected | Problem::KeyDomain => {
                finding(stuck, format!("expected the key of a dict, found {shown}")).hint(
                    "a key is an atom or a small integer; put_dict/4 takes one that is computed",
                )
            }
            Problem::ColonExpected => finding(stuck, format!("expected `:` after the key {shown}"))
                .hint("a name that touches `{` starts a dict, as in `point{x: 1}`"),
            Problem::DuplicateKey(key) => {
                let name = key.as_atom().map(|name| self.heap.text(name).to_owned());
                let key = name.unwrap_or_else(|| key.small_value().to_string());
                finding(stuck, format!("this dict has the key `{key}` twice"))
            }
            Problem::UnclosedQuotation => finding(stuck, "this quasi-quotation is never closed")
                .hint("write `{|Syntax||Text|}`"),
            Problem::TooWide => finding(stuck, "this term has too many arguments"),
            Problem::TooLarge => finding(stuck, "this term does not fit the memory limit"),
            Problem::Unopened => finding(stuck.clone(), format!("{shown} closes no bracket"))
                .repair(stuck, "")
                .hint("remove it, or add the opening bracket"),
            Problem::Mismatched { open } => {
                let open = *open..open + 1;
                let expected = closer(self.spelling(&open));
                finding(stuck, format!("expected the bracket `{expected}`, found {shown}"))
                    .related(open, "opened here")
            }
            Problem::Unclosed { open, .. } => self.unclosed_bracket(*open, self.previous().end),
            Problem::EndOfText => finding(stuck, "the last clause has no full stop")
                .hint("end it with `.`, after a space if it ends in a symbol")
                .repair(
                    self.previous().end..self.previous().end,
                    if self.spelling(&self.previous()).ends_with(is_symbol_char) {
                        " ."
                    } else {
                        "."
                    },
                ),
        }
    }

    fn unclosed_bracket(&self, open: usize, end: usize) -> Finding {
        let open = open..open + 1;
        let hint = format!("add the missing `{}`", closer(self.spelling(&open)));
        finding(open.clone(), format!("the bracket {} is never closed", self.shown(&open)))
            .related(end..end, "still open here")
            .repair(end..end, closer(self.spelling(&open)))
            .hint(hint)
    }

    /// The stuck token, or the one before it, is used as an operator and is none.
    fn unknown_operator(&self) -> Option<Finding> {
        let (previous, stuck) = (self.previous(), self.stuck.clone());
        let mut suspects = vec![stuck.clone(), previous.clone()];
        // These are several tokens each.
        let mut split = ["#!=", "!==", "!="].into_iter();
        if let Some(written) = split.find(|it| self.text[stuck.start..].starts_with(it)) {
            suspects.insert(0, stuck.start..stuck.start + written.len());
        }
        suspects.retain(|span| !self.is_operator(self.spelling(span)));
        if self.text[previous.end..stuck.start].contains('\n') {
            suspects.retain(|span| self.spelling(span).starts_with(is_symbol_char));
        }
        suspects.into_iter().find_map(|span| {
            let name = self.spelling(&span);
            let found = finding(span.clone(), format!("{} is not an operator", self.shown(&span)));
            if let Some(&(library, _)) = LIBRARY_OPERATORS.iter().find(|(_, ops)| listed(ops, name))
            {
                let cause = format!("`{name}` is an operator of library({library})");
                let hint = format!("add `:- use_module(library({library})).` before this clause");
                let cause = cause + ", which is not imported";
                Some(Finding { library: Some(library), cause, ..found.hint(hint) })
            } else {
                let (_, hint) = FOREIGN_OPERATORS.iter().find(|(ops, _)| listed(ops, name))?;
                // What the hint quotes can be put in, unless that is an example with words in it.
                let quoted = hint.split('`').skip(1).step_by(2);
                let spellings = quoted.filter(|it| !it.contains(char::is_alphabetic));
                let spellings = spellings.chain((*hint == WRITE_A_COMMA).then_some(","));
                Some(spellings.fold(found.hint(*hint), |found, it| found.repair(span.clone(), it)))
            }
        })
    }

    fn is_operator(&self, name: &str) -> bool {
        let atom = self.heap.atoms.find(name);
        atom.is_some_and(|atom| self.ops.roles(self.options.module, atom).is_operator())
    }

    fn misplaced_bracket(&self) -> Option<Finding> {
        let (last, stuck) = (*self.before.last()?, self.stuck.clone());
        let (name, gap) = (self.shown(&last.span()), last.end..stuck.start);
        let named = matches!(last.kind, Kind::Name(_) | Kind::Quoted(_));
        match (self.spelling(&stuck), last.kind) {
            _ if self.spelling(&gap).contains('\n') => None,
            ("(", Kind::Variable) => {
                let cause = format!("{name} is a variable, so it cannot take arguments");
                let found = finding(last.span(), cause)
                    .hint("start a name with a lower-case letter; to call a variable, use call/N");
                let mut letters = self.spelling(&last.span()).chars();
                Some(match letters.next().filter(|first| first.is_uppercase()) {
                    Some(first) => found.repair(
                        last.span(),
                        String::from_iter(first.to_lowercase().chain(letters)),
                    ),
                    None => found,
                })
            }
            ("(", _) if named && self.spelling(&last.span()) != "!" => Some(
                finding(gap.clone(), format!("a space separates {name} from its arguments"))
                    .repair(gap, "")
                    .hint("remove the space before `(`"),
            ),
            ("{", Kind::Variable) => Some(
                finding(gap, format!("a space separates the tag {name} from its dict"))
                    .hint("remove the space before `{`, or add a comma"),
            ),
            ("[", Kind::Variable) if gap.is_empty() => Some(
                finding(stuck, "a list cannot be indexed with brackets")
                    .hint("use nth0/3 or nth1/3"),
            ),
            _ => None,
        }
    }

    fn misplaced_dot(&self) -> Option<Finding> {
        let stuck = self.stuck.clone();
        let spelling = self.spelling(&stuck);
        if spelling == "." || spelling.starts_with("./") {
            let found = finding(stuck.start..stuck.start + 1, "this dot is not a full stop");
            Some(found.hint("put a space after a full stop, and quotes around a name like 'a.pl'"))
        } else if !spelling.is_empty() && spelling.bytes().all(|byte| byte == b'.') {
            Some(finding(stuck, "a clause ends in a single full stop"))
        } else {
            None
        }
    }

    /// The innermost bracket that is open at the stuck token.
    fn open_bracket(&self) -> Option<usize> {
        let mut open = Vec::new();
        for token in &self.before {
            match token.kind {
                Kind::Open(_) => open.push(token.start),
                Kind::Close(_) => drop(open.pop()),
                _ => {}
            }
        }
        open.pop()
    }

    fn missing_operator(&self) -> Finding {
        let (previous, stuck) = (self.previous(), self.stuck.clone());
        let (spelling, shown) = (self.spelling(&stuck), self.shown(&stuck));
        let gap = previous.end..previous.end;
        if self.text[previous.end..stuck.start].contains('\n') {
            let indent =
                |at| self.line_before(at).chars().take_while(|c| c.is_whitespace()).count();
            let first = self.before.first().map_or(stuck.start, |token| token.start);
            let starts_clause = indent(stuck.start) <= indent(first);
            return match self.open_bracket() {
                Some(open) if starts_clause => self.unclosed_bracket(open, previous.end),
                None if starts_clause => {
                    finding(gap.clone(), "missing full stop at the end of the clause")
                        .repair(gap, ".")
                        .related(stuck, "the next clause seems to start here")
                        .hint("add `.`, or a comma if the clause goes on")
                }
                _ => finding(gap.clone(), format!("missing comma before {shown}"))
                    .repair(gap, ",")
                    .hint("add `,`, or a full stop if the clause ends here"),
            };
        }
        if spelling.starts_with(is_symbol_char) {
            let mut cuts = spelling.char_indices().rev().map(|(cut, _)| spelling.split_at(cut));
            let hint = match cuts.find(|(a, b)| self.is_operator(a) && self.is_operator(b)) {
                Some((first, second)) => format!("put a space between `{first}` and `{second}`"),
                None => "declare it with op/3 before this clause, if it is your own".to_owned(),
            };
            return finding(stuck, format!("{shown} is not an operator")).hint(hint);
        }
        let before = self.spelling(&previous);
        let words = [before, spelling].iter().all(|word| word.starts_with(char::is_alphanumeric));
        let hint = if words && !before.starts_with(starts_variable) {
            "add a comma, or put quotes around a name of several words"
        } else {
            "add a comma between goals or arguments; op/3 declares an operator of your own"
        };
        let cause =
            format!("missing comma or operator between {} and {shown}", self.shown(&previous));
        finding(gap, cause).hint(hint)
    }

    fn missing_operand(&self, after: Option<Span>) -> Finding {
        let (previous, stuck) = (self.previous(), self.stuck.clone());
        match (self.spelling(&previous), self.spelling(&stuck)) {
            ("|", "|") => finding(previous.start..stuck.end, "`||` is not an operator")
                .repair(previous.start..stuck.end, ";")
                .hint("write `;` for \"or\""),
            ("", _) => {
                finding(stuck.clone(), format!("a clause cannot start with {}", self.shown(&stuck)))
                    .hint("the clause before it may end too early, at a full stop")
            }
            (",", _) => finding(previous.clone(), "nothing follows this comma")
                .repair(previous, "")
                .hint("remove it, or add the missing term"),
            _ => {
                let place = after.unwrap_or(previous);
                finding(place.clone(), format!("a term is missing after {}", self.shown(&place)))
            }
        }
    }
}
