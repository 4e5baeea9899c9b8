//! A lambda is copied before each call, so what it does to an unbound variable of its clause is lost.
//!
//! Most variables that a lambda shares with its clause are bound by then, and those are fine. One is
//! reported only if the clause itself shows that it is still unbound.

use super::{Goal, Rule, arguments, name_of};
use crate::load::goals::Subterm;
use crate::term::{Functor, Heap, Term};

/// The parameters, with any free variables, and the body.
fn lambda(heap: &Heap, term: Term) -> Option<[Term; 2]> {
    let [head, body] = heap.named(term, ">>")?;
    let parameters = heap.matches(head, Functor::SLASH).map_or(head, |[_, list]| list);
    (parameters == Term::NIL || heap.as_pair(parameters).is_some()).then_some([head, body])
}

/// The first occurrence of a variable outside any lambda's body.
fn occurrence<'s>(heap: &Heap, var: Term, within: Subterm<'s>) -> Option<Subterm<'s>> {
    let mut pending = vec![within];
    while let Some(part) = pending.pop() {
        if part.term == var {
            return Some(part);
        }
        let start = pending.len();
        match lambda(heap, part.term) {
            Some([head, _]) if heap.matches::<2>(head, Functor::SLASH).is_some() => {
                pending.push(part.arg(heap, 0).arg(heap, 0));
            }
            Some(_) => {}
            None => pending.extend(arguments(heap, part)),
        }
        pending[start..].reverse();
    }
    None
}

fn may_both_run(one: &Goal, other: &Goal) -> bool {
    let parts = |&(choice, side): &(Term, usize)| other.branches.contains(&(choice, 1 - side));
    !one.branches.iter().any(parts)
}

/// Whether the goal gives the variable a domain.
fn declares(heap: &Heap, goal: &Goal, var: Term) -> bool {
    matches!(name_of(heap, goal.at.term), ("in" | "ins", 2))
        && heap.occurs(var, heap.arg(goal.at.term, 0))
}

fn is_labeling(heap: &Heap, goal: &Goal) -> bool {
    matches!(name_of(heap, goal.at.term), ("label" | "indomain", 1) | ("labeling", 2))
}

/// Whether the goal has variables of its own, whose names the clause may well use again.
fn has_own_scope(heap: &Heap, goal: &Goal) -> bool {
    let name = name_of(heap, goal.at.term).0;
    matches!(name, "findall" | "forall" | "bagof" | "setof" | "aggregate_all" | "\\+")
}

/// Where the clause shows that it needs what the lambda in the goal `at` does to the variable.
fn need<'s>(heap: &Heap, rule: &Rule<'s>, at: usize, var: Term) -> Option<Subterm<'s>> {
    let goal = &rule.goals[at];
    let place = |other: &Goal<'s>| occurrence(heap, var, other.at);
    let earlier = || rule.goals[..=at].iter().filter(|it| may_both_run(goal, it));
    let mut later = rule.goals[at + 1..].iter().filter(|it| may_both_run(goal, it));
    if !heap.occurs(var, rule.head.term) && earlier().all(|it| place(it).is_none()) {
        return later.filter(|it| !has_own_scope(heap, it)).find_map(place);
    }
    if earlier().any(|it| is_labeling(heap, it)) {
        return None;
    }
    // Any other goal in between might give the variable its value.
    let latest = earlier().rfind(|it| place(it).is_some());
    let awaits_value =
        |it: &&Goal<'s>| declares(heap, it, var) || is_labeling(heap, it) && place(it).is_some();
    latest.filter(|it| declares(heap, it, var)).or_else(|| later.find(awaits_value)).and_then(place)
}

pub(super) fn lost_variable<'s>(heap: &Heap, rule: &Rule<'s>) -> Option<[Subterm<'s>; 2]> {
    rule.goals.iter().enumerate().find_map(|(at, goal)| {
        arguments(heap, goal.at).find_map(|written| {
            let [head, body] = lambda(heap, written.term)?;
            let mut copied =
                heap.variables(body).into_iter().filter(|&var| !heap.occurs(var, head));
            Some([written, copied.find_map(|var| need(heap, rule, at, var))?])
        })
    })
}
