//! The unifications that open the guard of a `=>` rule.
//!
//! In `p(L), L = [_|_] => …`, the unification counts as part of the head: it names the argument and
//! matches it, and so it never binds a variable of the caller's. It is stored as
//! `'$match'(L, [_|_], Fresh)`, where `Fresh` lists the variables that it may bind.

use crate::term::{Functor, Heap, Term, atoms};

const MATCH: &str = "$match";

/// The guard, with `change` made to each goal up to the first that it refuses.
fn map_leading(
    heap: &mut Heap,
    mut guard: Term,
    mut change: impl FnMut(&mut Heap, Term) -> Option<Term>,
) -> Term {
    let mut changed = Vec::new();
    let mut rest = loop {
        let pair = heap.matches(guard, Functor::COMMA);
        let first = pair.map_or(heap.deref(guard), |[first, _]| first);
        let new = if first == Term::TRUE { Some(first) } else { change(heap, first) };
        match (new, pair) {
            // The length ends the walk of a cyclic guard, which is refused later.
            (Some(new), Some([_, rest])) if changed.len() < 1024 => {
                changed.push(new);
                guard = rest;
            }
            (Some(new), None) => break new,
            _ => break guard,
        }
    };
    while let Some(goal) = changed.pop() {
        rest = heap.structure(atoms::COMMA, &[goal, rest]);
    }
    rest
}

pub(super) fn stored_guard(heap: &mut Heap, head: Term, guard: Term) -> Term {
    let mut known = heap.variables(head);
    map_leading(heap, guard, |heap, goal| {
        let [left, right] = heap.named(goal, "=")?;
        let (var, pattern) = if left.is_var() { (left, right) } else { (right, left) };
        let is_argument = heap.args(head).iter().any(|&arg| heap.deref(arg) == var);
        if !var.is_var() || !is_argument || pattern.is_var() {
            return None;
        }
        let mut fresh = heap.variables(pattern);
        fresh.retain(|var| !known.contains(var));
        known.extend(&fresh);
        let fresh = heap.list(&fresh);
        Some(heap.make(MATCH, &[left, right, fresh]))
    })
}

/// A stored guard as the user wrote it.
pub fn written_guard(heap: &mut Heap, guard: Term) -> Term {
    map_leading(heap, guard, |heap, goal| {
        let [left, right, _] = heap.named(goal, MATCH)?;
        Some(heap.structure(atoms::EQUALS, &[left, right]))
    })
}
