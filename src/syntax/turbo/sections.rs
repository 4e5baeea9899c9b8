//! Finds the sections of a program.
//!
//! Declarations have no full stop and a section word may be capitalised, so a section is known by
//! its neighbours: the same word is data in `solve(Goal)` or `X = facts`.

use super::Fault;
use super::lexer::{Kind, Token};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Section {
    Constants,
    Domains,
    Predicates,
    Database,
    Clauses,
    Goal,
}

const WORDS: &[(&str, Section)] = &[
    ("constants", Section::Constants),
    ("domains", Section::Domains),
    ("predicates", Section::Predicates),
    ("database", Section::Database),
    ("facts", Section::Database),
    ("clauses", Section::Clauses),
    ("goal", Section::Goal),
];

/// Compiler directives, which may come before the first section, and mean nothing here.
const DIRECTIVES: &[&str] = &[
    "trace",
    "shorttrace",
    "nowarnings",
    "nobreak",
    "diagnostics",
    "check_determ",
    "check_cmpio",
    "code",
    "heap",
    "trail",
    "project",
    "include",
];

/// How many tokens at the start are compiler directives. One takes a line.
pub fn directive_length(tokens: &[Token]) -> usize {
    let ends = |at: usize| {
        let token = &tokens[at];
        heading(tokens, at).is_some() || token.is(".") || token.starts_line && !is_directive(token)
    };
    (0..tokens.len() - 1).find(|&at| ends(at)).unwrap_or(tokens.len() - 1)
}

fn is_directive(token: &Token) -> bool {
    token.is_any(DIRECTIVES)
}

/// Takes out each `include "file"`, so that it gets one clear error and spoils nothing around it.
pub fn remove_includes(tokens: Vec<Token>) -> (Vec<Token>, Vec<Fault>) {
    let (mut kept, mut faults) = (Vec::<Token>::new(), Vec::new());
    for token in tokens {
        match kept.pop_if(|last| last.is("include") && matches!(token.kind, Kind::Text(_))) {
            Some(word) => faults.push(Fault {
                span: word.span.start..token.span.end,
                cause: "`include` is not supported: put the text of that file here".into(),
            }),
            None => kept.push(token),
        }
    }
    (kept, faults)
}

/// Whether a program could start with this token.
pub fn may_start_program(token: &Token) -> bool {
    is_directive(token) || token.is("global") || WORDS.iter().any(|(word, _)| token.is(word))
}

/// The section whose heading starts at this token, and how many tokens the heading has.
pub fn heading(tokens: &[Token], at: usize) -> Option<(Section, usize)> {
    let global = usize::from(tokens[at].is("global"));
    let word = &tokens[at + global];
    let &(_, section) = WORDS.iter().find(|(spelling, _)| word.is(spelling))?;
    let may_precede = |token: &Token| match token.kind {
        Kind::Symbol => token.is_any(&[".", ")", "]", "*", "!"]),
        _ => !token.is_any(&["if", "and", "or"]),
    };
    if !tokens[..at].last().is_none_or(may_precede) {
        return None;
    }
    let next = &tokens[at + global + 1];
    if section == Section::Database && next.is("-") && tokens[at + global + 2].is_word() {
        return Some((section, global + 3));
    }
    let may_follow = match next.kind {
        Kind::Symbol if section != Section::Goal => false,
        Kind::Symbol => next.is_any(&["!", "[", "("]) && next.span.start > word.span.end,
        _ => !next.is_any(&["if", "and", "or"]),
    };
    may_follow.then_some((section, global + 1))
}

pub struct Block<'a, 't> {
    pub section: Section,
    /// As in `database - people`.
    pub name: Option<&'t str>,
    /// With the token that follows the section.
    pub tokens: &'a [Token<'t>],
}

pub fn split<'a, 't>(tokens: &'a [Token<'t>]) -> Vec<Block<'a, 't>> {
    let mut sections = Vec::new();
    let mut open: Option<(Section, usize, usize)> = None;
    let mut at = 0;
    while at < tokens.len() {
        let found = heading(tokens, at);
        if found.is_some() || tokens[at].kind == Kind::End {
            sections.extend(open.map(|(section, length, start)| Block {
                section,
                name: (length > 2).then(|| tokens[start - 1].text),
                tokens: &tokens[start..=at],
            }));
            open = found.map(|(section, length)| (section, length, at + length));
        }
        at += found.map_or(1, |(_, length)| length);
    }
    sections
}
