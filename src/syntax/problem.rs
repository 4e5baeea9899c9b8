//! Syntax errors: what the reader ran into, and the form in which callers get it.

use super::Span;
use crate::error::Part;
use crate::term::{Atom, Term};

/// Text that cannot be read, with the likely cause. Offsets are into the text that was read.
#[derive(Debug, Clone)]
pub struct SyntaxError {
    /// The argument of `syntax_error/1`. It holds no heap term.
    pub formal: Part,
    /// Empty where something is missing.
    pub span: Span,
    pub cause: String,
    /// What to try.
    pub hint: Option<String>,
    /// The hint as edits to choose from: each a stretch of the text, and what to put there.
    pub repairs: Vec<(Span, String)>,
    /// A second place worth showing, with its label.
    pub related: Option<(Span, String)>,
    /// The library that would supply a missing operator.
    pub library: Option<&'static str>,
    /// Where to go on reading.
    pub next: usize,
    /// The text may be right, but its term does not fit the memory budget.
    pub is_too_large: bool,
}

impl SyntaxError {
    /// `syntax_error(Formal)`, or `resource_error(stack)`.
    pub fn formal_part(&self) -> Part {
        let kind = if self.is_too_large { "resource_error" } else { "syntax_error" };
        Part::Compound(kind, vec![self.formal.clone()])
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Problem {
    IllegalCharacter(char),
    IllegalNumber,
    FloatOverflow,
    UnknownEscape(char),
    ShortUnicodeEscape,
    NoSuchCharacter,
    UnclosedQuote(char),
    UnclosedComment,
    OperatorExpected,
    /// `after` is the operator that lacks its operand, if there is one.
    OperandExpected {
        after: Option<Span>,
    },
    PriorityClash {
        outer: Atom,
        inner: Atom,
    },
    AfterListTail,
    TooWide,
    TooLarge,
    KeyExpected,
    /// The key is a number, but not a small integer.
    KeyDomain,
    ColonExpected,
    /// The key is an atom or a small integer, and so not on the heap.
    DuplicateKey(Term),
    UnclosedQuotation,
    Unopened,
    Mismatched {
        open: usize,
    },
    /// `stopped` tells a full stop from the end of the text.
    Unclosed {
        open: usize,
        stopped: bool,
    },
    EndOfText,
}

/// A problem, and the token at which it showed.
#[derive(Debug)]
pub(super) struct Failure {
    pub problem: Problem,
    pub span: Span,
}

impl Problem {
    pub fn at(self, span: Span) -> Failure {
        Failure { problem: self, span }
    }
}

impl Failure {
    /// The term by which SWI-Prolog knows this error.
    pub fn formal(&self, text: &str) -> Part {
        let about = |name, c: char| Part::Compound(name, vec![c.to_string().into()]);
        let token = &text[self.span.clone()];
        let name = match &self.problem {
            Problem::IllegalCharacter(_) => "illegal_character",
            Problem::IllegalNumber => "illegal_number",
            Problem::FloatOverflow => "float_overflow",
            Problem::UnknownEscape(letter) => return about("undefined_char_escape", *letter),
            Problem::ShortUnicodeEscape => "Illegal \\u or \\U sequence",
            Problem::NoSuchCharacter => "Illegal character code",
            Problem::UnclosedQuote(quote) => return about("end_of_file_in_quoted", *quote),
            Problem::UnclosedComment => "end_of_file_in_block_comment",
            Problem::OperatorExpected | Problem::Unclosed { stopped: true, .. } => {
                "operator_expected"
            }
            Problem::OperandExpected { after } => {
                match (after.clone().map(|op| &text[op]), token) {
                    (Some(op @ ("," | ";")), ")" | "}" | "." | "") => {
                        let closer = if token.is_empty() { "." } else { token };
                        return Part::Compound(
                            "punct",
                            [op, closer].map(|t| t.to_owned().into()).into(),
                        );
                    }
                    (None, "," | "|") | (Some(","), ",") => "quoted_punctuation",
                    (Some(_), _) => "operator_balance",
                    (None, ".") => "end_of_clause",
                    (None, _) => "cannot_start_term",
                }
            }
            Problem::PriorityClash { .. } => "operator_clash",
            Problem::AfterListTail => "list_rest",
            Problem::KeyExpected => "key_expected",
            Problem::KeyDomain => "key_domain",
            Problem::ColonExpected => "colon_expected",
            Problem::DuplicateKey(key) => {
                return Part::Compound("duplicate_key", vec![(*key).into()]);
            }
            Problem::UnclosedQuotation => "end_of_file_in_quasi_quotation",
            Problem::TooLarge => "stack",
            Problem::TooWide => "too_many_arguments",
            Problem::Unopened | Problem::Mismatched { .. } => "cannot_start_term",
            Problem::Unclosed { .. } | Problem::EndOfText => "end_of_file",
        };
        name.into()
    }
}
