//! Checks that a term can be a clause body or a goal, before any of it runs.

use smallvec::{SmallVec, smallvec};

use crate::error::{Error, Result};
use crate::term::{Functor, Heap, Term, atoms};

/// The body with `call(Var)` for each variable that stands as a goal, so that a cut it is bound
/// to later stays local. A type error if another goal is not callable.
pub fn checked_body(heap: &mut Heap, body: Term) -> Result<Term> {
    let mut pending: SmallVec<[Term; 16]> = smallvec![body];
    let (mut has_variable, mut size) = (false, 0);
    while let Some(goal) = pending.pop() {
        let goal = heap.deref(goal);
        match heap.compound(goal) {
            Some((functor, goals)) if functor.is_control() => pending.extend_from_slice(goals),
            Some((Functor::COLON, &[_, inner])) if heap.deref(inner).is_compound() => {
                pending.push(inner)
            }
            _ if goal.is_var() => has_variable = true,
            _ if goal.is_callable() || goal == Term::NIL => {}
            _ => return Err(Error::type_error("callable", body)),
        }
        size += 1;
        if size == heap.top() + 2 && !heap.is_acyclic(body) {
            return Err(Error::representation("acyclic_term"));
        }
        heap.afford(size * 8)?;
    }
    Ok(if has_variable { wrap_variables(heap, body) } else { heap.deref(body) })
}

fn wrap_variables(heap: &mut Heap, body: Term) -> Term {
    let root = heap.push_cell(body);
    let mut pending = vec![root];
    while let Some(place) = pending.pop() {
        let goal = heap.deref(heap[place]);
        let wrapped = match heap.compound(goal) {
            Some((functor, goals)) if functor.is_control() => {
                let goals = SmallVec::<[Term; 2]>::from_slice(goals);
                let copy = heap.structure(functor.name(), &goals);
                pending.extend(copy.index() + 1..heap.top());
                copy
            }
            _ if goal.is_var() => heap.structure(atoms::CALL, &[goal]),
            _ => goal,
        };
        heap.set_cell(place, wrapped);
    }
    heap[root]
}
