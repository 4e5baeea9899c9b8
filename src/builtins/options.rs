//! Lists of options, each written `name(Value)`, `name = Value`, or `name` for `name(true)`. A dict
//! may stand for the list.

use crate::dict::Dict;
use crate::error::{Error, Part, Result};
use crate::machine::Machine;
use crate::term::{Atom, Functor, ListEnd, Term};

/// The name and dereferenced value of each option, in order.
pub fn options(m: &Machine, list: Term) -> Result<Vec<(Atom, Term)>> {
    if let Some(dict) = Dict::of(&m.heap, list) {
        let named = |(key, value): (Term, Term)| Some((key.as_atom()?, value));
        return Ok(dict.entries(&m.heap).filter_map(named).collect());
    }
    let split = |option: Term| {
        let parts = match m.heap.compound(option) {
            Some((Functor::EQUALS, &[name, value])) => {
                m.heap.deref(name).as_atom().zip(Some(value))
            }
            Some((functor, &[value])) => Some((functor.name(), value)),
            Some(_) => None,
            None => {
                option.as_atom().filter(|_| !m.env.arith.flags.iso).map(|name| (name, Term::TRUE))
            }
        };
        let (name, value) = parts.ok_or_else(|| Error::expected("option", option))?;
        Ok((name, m.heap.deref(value)))
    };
    let mut items = Vec::new();
    match m.heap.scan_list(list, |item| items.push(item)) {
        ListEnd::Other(tail) => return Err(Error::type_error("list", tail)),
        end => end.require_nil(list)?,
    }
    items.into_iter().map(split).collect()
}

/// Passes over an option that is not known, since programs hand one list to several predicates. In
/// ISO mode it is an error, and so it is if it has no value.
pub fn unknown_option(m: &Machine, domain: &'static str, list: Term, name: Atom) -> Result<()> {
    if Dict::of(&m.heap, list).is_some() {
        return Ok(());
    }
    let option = written_option(m, list, name);
    match option {
        Some(bare) if !bare.is_compound() => Err(Error::type_error("option", bare)),
        _ if !m.env.arith.flags.iso => Ok(()),
        _ => Err(Error::domain(domain, option.map_or(Part::from(name), Part::from))),
    }
}

/// The option of this name as it stands in the list, for an error.
pub fn written_option(m: &Machine, list: Term, name: Atom) -> Option<Term> {
    let is_named = |&option: &Term| match m.heap.matches(option, Functor::EQUALS) {
        Some([left, _]) => left == name.into(),
        None => m.heap.functor(option).is_some_and(|it| it.name() == name),
    };
    m.heap.elements(list).ok()?.into_iter().find(is_named)
}

/// The meaning of the atom `term` in a table of the names that `domain` allows.
pub fn choice<T: Copy>(
    m: &Machine,
    term: Term,
    domain: &'static str,
    table: &[(&str, T)],
) -> Result<T> {
    let name = m.heap.as_name(term).ok_or_else(|| Error::expected("atom", term))?;
    let found = table.iter().find(|(known, _)| *known == name);
    found.map(|&(_, meaning)| meaning).ok_or_else(|| Error::domain(domain, term))
}
