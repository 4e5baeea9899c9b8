//! Lists of options, each written `name(Value)` or `name = Value`.

use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::term::{Atom, Functor, Term};

/// The name and dereferenced value of each option, in order.
pub fn options(m: &Machine, list: Term) -> Result<Vec<(Atom, Term)>> {
    let split = |option: Term| {
        let parts = match m.heap.compound(option) {
            Some((Functor::EQUALS, &[name, value])) => {
                m.heap.deref(name).as_atom().zip(Some(value))
            }
            Some((functor, &[value])) => Some((functor.name(), value)),
            _ => None,
        };
        let (name, value) = parts.ok_or_else(|| Error::expected("option", option))?;
        Ok((name, m.heap.deref(value)))
    };
    m.heap.elements(list)?.into_iter().map(split).collect()
}
