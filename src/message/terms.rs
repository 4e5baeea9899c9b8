//! Terms as they appear inside messages and answers.

use std::ops::ControlFlow;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::machine::Machine;
use crate::syntax::{self, WriteOptions};
use crate::term::{Functor, Heap, Number, Term, View, atoms};

const MAX_DEPTH: usize = 10;
const MAX_CHARACTERS: usize = 200;

/// Names the variables that `names` lacks: `_` if one occurs once in the terms, else `_A`, `_B`, …
/// but none that is `taken`.
pub fn name_variables(
    heap: &Heap,
    terms: &[Term],
    names: &mut FxHashMap<Term, String>,
    taken: &FxHashSet<&str>,
) {
    let mut repeated = IndexMap::<Term, bool, FxBuildHasher>::default();
    for &term in terms {
        let _ = heap.visit_vars(term, |var| {
            repeated.entry(var).and_modify(|again| *again = true).or_insert(false);
            // Those for which there is no room are shown by their numbers.
            heap.afford_table(4 * repeated.len())
                .map_or(ControlFlow::Break(()), ControlFlow::Continue)
        });
    }
    let spell = |n: usize| match (char::from(b'A' + (n % 26) as u8), n / 26) {
        (letter, 0) => format!("_{letter}"),
        (letter, round) => format!("_{letter}{round}"),
    };
    let mut fresh = (0..).map(spell).filter(|name| !taken.contains(name.as_str()));
    for (var, again) in repeated {
        let name = || again.then(|| fresh.next()).flatten().unwrap_or_else(|| "_".into());
        names.entry(var).or_insert_with(name);
    }
}

/// A term, quoted and cut short. `user:` and `system:` are left out in front of it.
pub fn shown(m: &Machine, term: Term) -> String {
    let term = match m.heap.strip_module(atoms::USER, term) {
        (atoms::USER | atoms::SYSTEM, plain) => plain,
        _ => term,
    };
    let mut options =
        WriteOptions { spacing: true, max_depth: MAX_DEPTH, ..WriteOptions::writeq() };
    name_variables(&m.heap, &[term], &mut options.names, &FxHashSet::default());
    let mut text = String::new();
    let whole = syntax::write(&m.heap, &m.program.ops, term, &options, &mut text).is_ok();
    let cut = text.char_indices().nth(MAX_CHARACTERS).map(|(at, _)| at);
    if cut.is_some() || !whole {
        text.truncate(cut.unwrap_or(text.len()));
        text.push_str("...");
    }
    text
}

/// An atom or string without quotes, and any other term as `shown`.
pub fn plain(m: &Machine, term: Term) -> String {
    let text = m.heap.as_name(term).or_else(|| m.heap.as_string(term));
    text.map_or_else(|| shown(m, term), str::to_owned)
}

/// A name such as `not_less_than_zero` as words.
pub fn words(m: &Machine, term: Term) -> String {
    m.heap.as_name(term).map_or_else(|| shown(m, term), |name| name.replace('_', " "))
}

/// `name/arity`, with an operator in brackets only where it would be hard to read without.
pub fn indicator(heap: &Heap, functor: Functor) -> String {
    spelled_indicator(heap.text(functor.name()), functor.arity())
}

pub fn spelled_indicator(name: &str, arity: usize) -> String {
    let mut text = String::new();
    syntax::quote_atom(name, &mut text);
    if name.ends_with(syntax::is_symbol_char) {
        text = format!("({text})");
    }
    format!("{text}/{arity}")
}

/// What `Name/Arity` or `Name//Arity` stands for, with any module left out.
pub fn indicated(heap: &Heap, term: Term) -> Option<Functor> {
    let (_, term) = heap.strip_module(atoms::USER, term);
    let ([name, arity], hidden) = match heap.named(term, "/") {
        Some(parts) => (parts, 0),
        None => (heap.named(term, "//")?, 2),
    };
    let name = heap.strip_module(atoms::USER, name).1.as_atom()?;
    let arity = usize::from(u16::try_from(arity.as_small()?).ok()?);
    Some(Functor::new(name, arity + hidden))
}

/// A predicate indicator as `indicator` spells it, and any other term as `shown`.
pub fn predicate(m: &Machine, term: Term) -> String {
    let Some(functor) = indicated(&m.heap, term) else { return shown(m, term) };
    match m.heap.strip_module(atoms::USER, term).0 {
        module if module == atoms::USER || m.program.db.is_library(module) => {
            indicator(&m.heap, functor)
        }
        module => format!("{}:{}", m.heap.text(module), indicator(&m.heap, functor)),
    }
}

/// What sort of term this is, with its article.
pub fn sort_of(heap: &Heap, term: Term) -> &'static str {
    match heap.view(term) {
        View::Var(_) => "an unbound variable",
        View::Atom(atoms::NIL) => "the empty list",
        View::Atom(atom) if atom.is_text() => "an atom",
        View::Compound(functor, _) if crate::dict::is_dict_functor(functor) => "a dict",
        View::Atom(_) => "a handle",
        View::Number(Number::Float(_)) => "a float",
        View::Number(Number::Rational(_)) => "a rational number",
        View::Number(_) => "an integer",
        View::String(_) => "a string",
        View::Compound(..) if !heap.is_acyclic(term) => "a cyclic term",
        View::Compound(Functor::PAIR, _) if heap.elements(term).is_ok() => "a list",
        View::Compound(Functor::PAIR, _) => "a list that does not end in []",
        View::Compound(..) => "a compound term",
    }
}

/// `a`, `a and b`, or `a, b and c`.
pub fn joined(items: &[String], conjunction: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] => format!("{} {conjunction} {last}", first.join(", ")),
    }
}
