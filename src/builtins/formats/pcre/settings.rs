//! The options of `library(pcre)`.

use crate::builtins::options::{choice, options};
use crate::builtins::{Argument, NonNeg};
use crate::error::{Error, Part, Result};
use crate::machine::Machine;
use crate::term::Term;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum CaptureType {
    #[default]
    String,
    Atom,
    Range,
    Term,
}

/// What ends a line.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Newline {
    #[default]
    Lf,
    Cr,
    CrLf,
    AnyCrLf,
    Any,
    Nul,
}

/// What is fixed when a pattern is compiled.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Syntax {
    pub caseless: bool,
    pub multiline: bool,
    pub dotall: bool,
    pub extended: bool,
    pub lazy: bool,
    pub named_only: bool,
    pub literal: bool,
    pub unicode_classes: bool,
    pub duplicate_names: bool,
    pub dollar_end_only: bool,
    pub first_line: bool,
    pub anchored: bool,
    pub end_anchored: bool,
    pub ascii_line_breaks: bool,
    pub newline: Newline,
    pub capture_type: CaptureType,
}

/// What may change from one search to the next.
#[derive(Clone, Copy, Default)]
pub struct Search {
    pub start: usize,
    pub not_line_start: bool,
    pub not_line_end: bool,
    pub not_empty: bool,
    pub not_empty_at_start: bool,
}

/// Options that would change what matches, and that the engine has no means for.
const UNSUPPORTED: &[&str] = &[
    "allow_empty_class",
    "alt_bsux",
    "alt_circumflex",
    "dfa_restart",
    "dfa_shortest",
    "extended_more",
    "match_unset_backref",
    "partial_hard",
    "partial_soft",
];

const CAPTURE_TYPES: &[(&str, CaptureType)] = &[
    ("string", CaptureType::String),
    ("atom", CaptureType::Atom),
    ("range", CaptureType::Range),
    ("term", CaptureType::Term),
];

const NEWLINES: &[(&str, Newline)] = &[
    ("lf", Newline::Lf),
    ("cr", Newline::Cr),
    ("crlf", Newline::CrLf),
    ("anycrlf", Newline::AnyCrLf),
    ("any", Newline::Any),
    ("nul", Newline::Nul),
];

/// The first of two options wins. Those that only tune PCRE's own engine are passed over.
pub fn read(m: &Machine, list: Term) -> Result<(Syntax, Search)> {
    let (mut syntax, mut search) = (Syntax::default(), Search::default());
    for (name, value) in options(m, list)?.into_iter().rev() {
        let flag = || bool::take(m, value);
        let bad = |name| Error::type_error("option", Part::Compound(name, vec![value.into()]));
        match m.heap.text(name) {
            "caseless" => syntax.caseless = flag()?,
            "multiline" => syntax.multiline = flag()?,
            "dotall" => syntax.dotall = flag()?,
            "extended" => syntax.extended = flag()?,
            "greedy" => syntax.lazy = !flag()?,
            "auto_capture" => syntax.named_only = !flag()?,
            "literal" => syntax.literal = flag()?,
            "ucp" => syntax.unicode_classes = flag()?,
            "dupnames" => syntax.duplicate_names = flag()?,
            "dollar_endonly" => syntax.dollar_end_only = flag()?,
            "firstline" => syntax.first_line = flag()?,
            "anchored" => syntax.anchored = flag()?,
            "endanchored" => syntax.end_anchored = flag()?,
            "bsr" | "bsr2" => {
                let modes = [("anycrlf", true), ("unicode", false)];
                syntax.ascii_line_breaks = choice(m, value, "bsr", &modes)?;
            }
            "newline" | "newline2" => syntax.newline = choice(m, value, "newline", NEWLINES)?,
            "capture_type" => {
                let chosen = choice(m, value, "capture_type", CAPTURE_TYPES);
                syntax.capture_type = chosen.map_err(|_| bad("capture_type"))?;
            }
            "compat" => return Err(bad("compat")),
            "start" => search.start = NonNeg::take(m, value)?.get(),
            "bol" => search.not_line_start = !flag()?,
            "eol" => search.not_line_end = !flag()?,
            "empty" => search.not_empty = !flag()?,
            "empty_atstart" => search.not_empty_at_start = !flag()?,
            other if UNSUPPORTED.contains(&other) && flag()? => {
                return Err(Error::domain("re_option", name).with_message("not supported"));
            }
            _ => {}
        }
    }
    Ok((syntax, search))
}
