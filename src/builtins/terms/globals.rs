//! Assignment: global variables, and changing a term's argument in place.

use crate::builtins::{Answers, NonNeg};
use crate::error::{Error, Result};
use crate::machine::{Control, Machine};
use crate::term::{Atom, Attributes, Term};

/// The cell of an argument, counted from 1, if the term has it.
fn argument_cell(m: &Machine, position: NonNeg, term: Term) -> Result<Option<usize>> {
    if !term.is_compound() {
        return Err(Error::expected("compound", term));
    }
    Ok(position.get().checked_sub(1).and_then(|n| m.heap.cells().places(term).nth(n)))
}

pub(super) fn copy_for_good(m: &mut Machine, value: Term) -> Result<Term> {
    if !value.is_pointer() {
        return Ok(value);
    }
    let stored = m.with_constraints(value, |heap| heap.store(value, Attributes::Keep));
    m.heap.afford(stored.bytes())?;
    Ok(m.heap.load(&stored))
}

/// Has `user:exception/3` asked, before the next goal, to define a global variable that is missing,
/// and `value` unified with it. False if the program has no such hook.
#[cold]
fn ask_exception_hook(m: &mut Machine, name: Atom, value: Term, otherwise: &str) -> bool {
    let asks = crate::load::autoload::has_exception_hook(m);
    if asks {
        let args = [name.into(), value, m.heap.atom(otherwise)];
        let goal = m.heap.make("$undefined_global", &args);
        m.call_soon(crate::term::atoms::SYSTEM, goal);
    }
    asks
}

/// Replaces the argument in a cell until backtracking.
pub(super) fn set_argument(m: &mut Machine, cell: usize, value: Term) -> Result<bool> {
    // A variable that lives in this very cell has other occurrences, which get the value too.
    if m.heap.is_own_variable(cell) {
        return m.exec.unify(m.exec.heap[cell], value);
    }
    m.assign(cell, value);
    Ok(true)
}

builtins! {
    /// b_setval(+Name, +Value) is det.
    /// Sets a global variable until backtracking.
    fn b_setval(m: &mut Machine, name: Atom, value: Term) -> Result<bool> {
        let cell = m.global_cell(name);
        m.assign(cell, value);
        Ok(true)
    }

    /// nb_setval(+Name, +Value) is det.
    /// Sets a global variable to a copy of Value, which outlasts backtracking.
    fn nb_setval(m: &mut Machine, name: Atom, value: Term) -> Result<bool> {
        let copy = copy_for_good(m, value)?;
        nb_linkval(m, name, copy)
    }

    /// nb_linkval(+Name, +Value) is det.
    /// As nb_setval/2, without copying.
    fn nb_linkval(m: &mut Machine, name: Atom, value: Term) -> Result<bool> {
        let cell = m.global_cell(name);
        m.assign_for_good(cell, value);
        Ok(true)
    }

    /// b_getval(+Name, -Value) is det.
    /// Value is what the global variable holds.
    fn b_getval(m: &mut Machine, name: Atom, value: Term) -> Result<bool> {
        match m.global(name) {
            Some(found) => m.unify(value, found),
            None if ask_exception_hook(m, name, value, "error") => Ok(true),
            None => Err(Error::existence("variable", name)),
        }
    }

    /// nb_getval(+Name, -Value) is det.
    /// The same as b_getval/2.
    fn nb_getval(m: &mut Machine, name: Atom, value: Term) -> Result<bool> {
        b_getval(m, name, value)
    }

    /// nb_current(?Name, ?Value) is nondet.
    /// The global variable Name holds Value.
    fn nb_current(m: &mut Machine, name: Term, value: Term) -> Result<Control> {
        if !name.is_var() {
            let found = name.as_atom().and_then(|name| m.global(name));
            // The libraries look for their own variables this way, which is no business of the hook's.
            let missing = name.as_atom().filter(|&name| found.is_none() && !m.heap.text(name).starts_with('$'));
            if missing.is_some_and(|name| ask_exception_hook(m, name, value, "fail")) {
                return Ok(Control::Succeed);
            }
            return found.map_or(Ok(false), |found| m.unify(value, found)).map(Control::from);
        }
        let names: Vec<Atom> = m.global_names().collect();
        let pairs: Answers<(Atom, Term)> = names.into_iter().filter_map(|name| Some((name, m.global(name)?))).collect();
        crate::builtins::Returned::finish(pairs, m, 2)
    }

    /// nb_delete(+Name) is det.
    /// Removes a global variable.
    fn nb_delete(m: &mut Machine, name: Atom) -> Result<bool> {
        m.remove_global(name);
        Ok(true)
    }

    /// setarg(+Position, +Term, +Value) is semidet.
    /// Replaces an argument of Term until backtracking.
    fn setarg(m: &mut Machine, position: NonNeg, term: Term, value: Term) -> Result<bool> {
        let Some(cell) = argument_cell(m, position, term)? else { return Ok(false) };
        set_argument(m, cell, value)
    }

    /// nb_setarg(+Position, +Term, +Value) is semidet.
    /// Replaces an argument of Term by a copy of Value, which outlasts backtracking.
    #[treatment = Mutates]
    fn nb_setarg(m: &mut Machine, position: NonNeg, term: Term, value: Term) -> Result<bool> {
        let copy = copy_for_good(m, value)?;
        nb_linkarg(m, position, term, copy)
    }

    /// nb_linkarg(+Position, +Term, +Value) is semidet.
    /// As nb_setarg/3, without copying.
    #[treatment = Mutates]
    fn nb_linkarg(m: &mut Machine, position: NonNeg, term: Term, value: Term) -> Result<bool> {
        let Some(cell) = argument_cell(m, position, term)? else { return Ok(false) };
        m.assign_for_good(cell, value);
        Ok(true)
    }
}
