//! The mode lines of the manual, such as `length(?List, ?Length) is det.`

use crate::load::{self, library};
use crate::machine::Machine;

/// The name and arity in a mode line such as `'C'(?A, ?B, ?C) is det.` or `blanks// is det.`
pub fn signature(mode: &str) -> (&str, usize) {
    let quoted = mode.strip_prefix('\'').and_then(|rest| rest.split_once('\''));
    let (name, rest) =
        quoted.unwrap_or_else(|| mode.split_at(mode.find(['(', ' ']).unwrap_or(mode.len())));
    if !rest.starts_with('(') {
        let grammar_rule = name.strip_suffix("//").map(|name| (name, 2));
        return grammar_rule.unwrap_or((name.trim_end_matches('.'), 0));
    }
    let (mut depth, mut arity) = (0, 1);
    for (at, c) in rest.char_indices() {
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth > 1 => depth -= 1,
            ')' => return (name, arity + if rest[at..].starts_with(")//") { 2 } else { 0 }),
            ',' if depth == 1 => arity += 1,
            _ => {}
        }
    }
    (name, arity)
}

/// The head in the first mode line of a built-in or a library predicate.
pub fn usage(m: &Machine, name: &str, arity: usize) -> Option<String> {
    let built_in = m.builtins().iter().filter_map(|builtin| builtin.doc.lines().next());
    let texts = library::exporters(name, arity).map(|it| it.text).chain([load::PRELUDE]);
    let commented = texts.flat_map(str::lines).filter_map(|line| line.strip_prefix("%!"));
    let mut modes = built_in.map(str::trim).chain(commented.map(|line| line.trim()));
    let mode = modes.find(|mode| signature(mode) == (name, arity))?;
    Some(mode[..=mode.rfind(')')?].to_owned())
}
