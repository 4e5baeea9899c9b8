//! Which arguments of a predicate are goals. Built-ins written in Rust carry no declaration.

use super::autoload;
use crate::machine::Machine;
use crate::term::{Atom, Functor, Term, atoms};

/// One character for each argument: a `meta_predicate` specifier, with `/` for `//`.
const NATIVE_MODES: &[(&str, &str)] = &[
    (",", "00"),
    (";", "00"),
    ("|", "00"),
    ("->", "00"),
    ("*->", "00"),
    ("\\+", "0"),
    ("not", "0"),
    ("once", "0"),
    ("ignore", "0"),
    ("forall", "00"),
    ("findall", "?0-"),
    ("findall", "?0-?"),
    ("catch", "0?0"),
    ("catch_with_backtrace", "0?0"),
    ("call_cleanup", "00"),
    ("setup_call_cleanup", "000"),
    ("setup_call_catcher_cleanup", "00?0"),
    ("call_with_time_limit", "+0"),
    ("call_with_depth_limit", "0+-"),
    ("call_with_inference_limit", "0+-"),
    ("with_output_to", "?0"),
    ("reset", "0?-"),
    ("initialization", "0"),
    ("initialization", "0+"),
    ("phrase", "/?"),
    ("phrase", "/??"),
    ("call_dcg", "/??"),
    ("assert", ":"),
    ("asserta", ":"),
    ("assertz", ":"),
    ("retract", ":"),
    ("retractall", ":"),
    ("clause", ":?"),
];

/// The `meta_predicate` specifiers of what a name stands for in `module`, if it has any.
pub fn meta_modes(m: &mut Machine, module: Atom, functor: Functor) -> Option<Vec<Term>> {
    // A declaration counts before the clauses have been read.
    let declared =
        m.program.db.local(module, functor).filter(|&id| m.program.db[id].meta.is_some());
    if let Some(predicate) =
        declared.or_else(|| autoload::definition(m, module, functor)).map(|id| &m.program.db[id])
        && (predicate.meta.is_some() || predicate.module != atoms::SYSTEM)
    {
        return predicate.meta.as_deref().map(Vec::from);
    }
    let arity = functor.arity();
    if functor.name() == atoms::CALL && arity > 0 {
        let mut modes = vec![atoms::QUESTION.into(); arity];
        modes[0] = Term::count(arity - 1);
        return Some(modes);
    }
    let name = m.heap.text(functor.name());
    let (_, modes) = NATIVE_MODES.iter().find(|known| known.0 == name && known.1.len() == arity)?;
    let specifier = |mode| match mode {
        '0' => Term::small(0),
        '/' => atoms::DOUBLE_SLASH.into(),
        _ => m.heap.character(mode),
    };
    Some(modes.chars().map(specifier).collect())
}
