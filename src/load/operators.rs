//! Declaring operators, for `op/3` and for a module's export list.

use crate::error::{Error, Part, Result};
use crate::machine::Machine;
use crate::syntax::{MAX_PRIORITY, Op, OpKind};
use crate::term::{Atom, Heap, Tag, Term, atoms};

fn atom(term: Term) -> Result<Atom> {
    term.as_atom().ok_or_else(|| Error::expected("atom", term))
}

pub fn operator_priority(heap: &Heap, term: Term) -> Result<u16> {
    let term = heap.deref(term);
    match term.as_small().and_then(|priority| u16::try_from(priority).ok()) {
        Some(priority @ ..=MAX_PRIORITY) => Ok(priority),
        _ if heap.is_integer(term) => Err(Error::domain("operator_priority", term)),
        _ => Err(Error::expected("integer", term)),
    }
}

pub fn operator_kind(heap: &Heap, term: Term) -> Result<OpKind> {
    let name = heap.text(atom(heap.deref(term))?);
    OpKind::from_name(name).ok_or_else(|| Error::domain("operator_specifier", term))
}

/// Carries out `op(Priority, Kind, Names)` in a module, and gives the operators.
pub fn declare_operators(
    m: &mut Machine,
    module: Atom,
    [priority, kind, names]: [Term; 3],
) -> Result<Vec<Op>> {
    let priority = operator_priority(&m.heap, priority)?;
    let kind = operator_kind(&m.heap, kind)?;
    let (owner, plain) = m.heap.strip_module(module, names);
    let names = if plain.is(Tag::Atom) { vec![plain] } else { m.heap.elements(plain)? };
    let names: Vec<Atom> = names.into_iter().map(atom).collect::<Result<_>>()?;
    for &name in &names {
        if name == atoms::COMMA {
            return Err(Error::permission("modify", "operator", name));
        } else if name == atoms::BAR && !(kind.is_infix() && matches!(priority, 0 | 1001..)) {
            return Err(Error::permission("create", "operator", name));
        } else if owner == atoms::SYSTEM && !m.program.db.is_library(module) {
            let name = Part::from(name).in_module(owner);
            let error = Error::permission("redefine", "operator", name);
            return Err(error.with_message("system operators are protected"));
        }
    }
    let operators: Vec<Op> = names.into_iter().map(|name| Op { name, kind, priority }).collect();
    for &op in &operators {
        m.program.ops.define(&mut m.exec.heap.atoms, owner, op);
    }
    Ok(operators)
}
