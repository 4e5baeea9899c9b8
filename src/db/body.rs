//! Checks that a term can be a clause body or a goal, before any of it runs, and brings it into the
//! one form that the compiler and the machine both take.

use smallvec::{SmallVec, smallvec};

use crate::error::{Error, Result};
use crate::term::{Functor, Heap, Term, atoms};

const CUT: Term = Term::atom(atoms::CUT);
/// `$/0`: a cut, after which the rest of the clause must succeed exactly once.
const GUARD: Term = Term::atom(atoms::DOLLAR);

/// A type error if one of the body's goals is not callable. Otherwise the body, changed so that
/// which cuts it has is settled before it runs:
/// - a variable that stands as a goal is wrapped in `call/1`, so a cut that it is bound to stays local;
/// - a module in front of a control construct, even an unbound one, moves to the goals inside;
/// - `$` becomes a cut and a check, whose errors name `owner`.
pub fn checked_body(heap: &mut Heap, body: Term, owner: Functor) -> Result<Term> {
    let mut pending: SmallVec<[Term; 16]> = smallvec![body];
    let (mut has_variable, mut has_guard, mut size) = (false, false, 0);
    while let Some(goal) = pending.pop() {
        let goal = heap.deref(goal);
        match heap.compound(goal) {
            Some((functor, goals)) if functor.is_control() => pending.extend_from_slice(goals),
            Some((Functor::COLON, &[module, inner])) => {
                has_variable |= heap.deref(module).is_var();
                pending.push(inner);
            }
            _ if goal.is_var() => has_variable = true,
            _ if crate::dict::is_callable(heap, goal) || goal == Term::NIL => {
                has_guard |= goal == GUARD
            }
            _ => return Err(Error::type_error("callable", body)),
        }
        size += 1;
        if size == heap.top() + 2 && !heap.is_acyclic(body) {
            return Err(Error::representation("acyclic_term"));
        }
        heap.afford(size * 8)?;
    }
    let mut body = heap.deref(body);
    if has_variable || has_guard {
        body = map_goals(heap, body, |heap, goal| match without_modules(heap, goal) {
            (_, inner) if inner.is_var() => heap.structure(atoms::CALL, &[goal]),
            (_, inner @ (CUT | GUARD)) => inner,
            _ => goal,
        });
    }
    Ok(if has_guard { with_checked_guards(heap, body, owner) } else { body })
}

/// The innermost module in front of a dereferenced goal, which may be unbound, and the goal.
fn without_modules(heap: &Heap, mut goal: Term) -> (Option<Term>, Term) {
    let mut innermost = None;
    while let Some([module, inner]) = heap.matches(goal, Functor::COLON)
        && (module.is_var() || module.is_text_atom())
    {
        (innermost, goal) = (Some(module), inner);
    }
    (innermost, goal)
}

fn is_conditional(heap: &Heap, goal: Term) -> bool {
    matches!(heap.functor(goal), Some(Functor::IF | Functor::SOFT_IF))
}

/// A copy of a control construct, with `module` in front of each of its goals.
fn distributed(heap: &mut Heap, module: Term, construct: Term) -> Term {
    let Some((functor, goals)) = heap.compound(construct) else { return construct };
    let mut goals = SmallVec::<[Term; 2]>::from_slice(goals);
    for (position, goal) in goals.iter_mut().enumerate() {
        let is_if = matches!(functor, Functor::OR | Functor::BAR) && position == 0;
        *goal = match is_if && is_conditional(heap, *goal) {
            true => distributed(heap, module, *goal),
            false => heap.structure(atoms::COLON, &[module, *goal]),
        };
    }
    heap.structure(functor.name(), &goals)
}

/// A copy of a finite body, with `replace` applied to each goal that is not a control construct.
pub fn map_goals(
    heap: &mut Heap,
    body: Term,
    mut replace: impl FnMut(&mut Heap, Term) -> Term,
) -> Term {
    let root = heap.push_cell(body);
    let mut pending = vec![root];
    while let Some(place) = pending.pop() {
        let mut goal = heap.deref(heap[place]);
        if let (Some(module), inner) = without_modules(heap, goal)
            && heap.functor(inner).is_some_and(Functor::is_control)
        {
            goal = distributed(heap, module, inner);
            // `m:(If -> Then) ; Else` is a plain disjunction, and must stay one.
            if is_conditional(heap, goal) {
                goal = heap.structure(atoms::COMMA, &[goal, Term::TRUE]);
            }
        }
        let mapped = match heap.compound(goal) {
            Some((functor, goals)) if functor.is_control() => {
                let goals = SmallVec::<[Term; 2]>::from_slice(goals);
                let copy = heap.structure(functor.name(), &goals);
                pending.extend(copy.index() + 1..heap.top());
                copy
            }
            _ => replace(heap, goal),
        };
        heap.set_cell(place, mapped);
    }
    heap[root]
}

/// Whether a `$` stands in the goal, other than in a condition or a negation.
fn has_guard(heap: &Heap, goal: Term) -> bool {
    let mut pending = vec![goal];
    while let Some(goal) = pending.pop() {
        match heap.compound(goal) {
            Some((Functor::COMMA | Functor::OR | Functor::BAR, goals)) => pending.extend(goals),
            Some((Functor::IF | Functor::SOFT_IF, goals)) => pending.push(goals[1]),
            _ if heap.deref(goal) == GUARD => return true,
            _ => {}
        }
    }
    false
}

/// Turns `A, $, B` into `A, !, '$det_rest'(Owner, B)`. If the `$` is in a branch, the goals that
/// follow the branches are part of `B`, so each branch gets them.
fn with_checked_guards(heap: &mut Heap, body: Term, owner: Functor) -> Term {
    let (root, owner) = (heap.push_cell(body), heap.indicator(owner));
    let before = |heap: &mut Heap, goal, rest: Option<Term>| {
        rest.map_or(goal, |rest| heap.structure(atoms::COMMA, &[goal, rest]))
    };
    // Each cell that holds a goal, and what is to follow that goal.
    let mut pending = vec![(root, None)];
    while let Some((place, rest)) = pending.pop() {
        let goal = heap.deref(heap[place]);
        let rewritten = match heap.compound(goal) {
            Some((Functor::COMMA, &[first, second])) if has_guard(heap, first) => {
                pending.push((place, Some(before(heap, second, rest))));
                first
            }
            Some((functor, &[first, second])) if functor.is_control() => {
                let copy = heap.structure(functor.name(), &[first, second]);
                let is_choice = matches!(functor, Functor::OR | Functor::BAR);
                pending.extend(is_choice.then_some((copy.index() + 1, rest)));
                pending.push((copy.index() + 2, rest));
                copy
            }
            _ if goal == GUARD => {
                let checked = heap.make("$det_rest", &[owner, rest.unwrap_or(Term::TRUE)]);
                heap.structure(atoms::COMMA, &[CUT, checked])
            }
            _ => before(heap, goal, rest),
        };
        heap.set_cell(place, rewritten);
    }
    // In a condition or a negation, `$` has no rest of the clause to check.
    map_goals(heap, heap[root], |_, goal| if goal == GUARD { CUT } else { goal })
}
