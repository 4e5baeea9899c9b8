//! Reclaims the parts of the solver that deterministic code has left behind.
//!
//! Backtracking frees whatever is younger than a choice point, so only what was done since the
//! latest one can pile up. The collector clears the owners of variables that Prolog cannot reach;
//! that part of the solver is then rebuilt from the variables that still have one.

use super::portable::live_variable;
use super::{Posted, Stop, bind_fixed, failure, own, owner, propagate};
use crate::error::Result;
use crate::fd::Var;
use crate::machine::{Control, Machine};
use crate::term::{Term, atoms};

/// Runs between two goals, after a full collection.
pub fn reclaim(m: &mut Machine) -> Result<Control> {
    let Some(mark) = m.solver_mark().filter(|&mark| m.fd.is_wasteful(mark)) else {
        return Ok(Control::Succeed);
    };
    let (old_vars, old_fixed) = m.fd.counts_at(mark);
    let mut roots: Vec<(Var, Term)> = Vec::new();
    for x in m.fd.vars().filter(|&x| !m.fd.domains().is_fixed(m.fd.resolve(x))) {
        let Some(var) = owner(&m.heap, &m.fd, x) else { continue };
        let named = live_variable(m, var).map(|y| m.fd.resolve(y));
        // A hook that has yet to run holds this variable's number, so it must keep it.
        if named != Some(m.fd.resolve(x))
            && m.fd.owner(x).is_some_and(|word| word.get() != var.bits())
        {
            return Ok(Control::Succeed);
        }
        if named.is_some() && x.index() >= old_vars {
            roots.push((x, var));
        }
    }
    match rebuild(m, mark, old_vars, &roots) {
        Ok(()) => bind_fixed(m, old_fixed).map(Control::from),
        Err(Stop::Fail) => failure(m).map(Control::from),
        Err(Stop::Error(error)) => Err(error),
    }
}

fn rebuild(m: &mut Machine, mark: usize, old_vars: usize, roots: &[(Var, Term)]) -> Posted {
    let names = m.fd.compact(mark, &roots.iter().map(|&(x, _)| x).collect::<Vec<_>>())?;
    for (x, var) in roots.iter().map(|(x, var)| (names[x], *var)) {
        if x.index() >= old_vars {
            own(m, var, x);
        } else {
            m.put_attribute(var, atoms::CLPFD, Term::count(x.index()));
        }
    }
    propagate(m)
}
