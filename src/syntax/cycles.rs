//! Finds where a cyclic term has to be cut to be written as finite text.

use rustc_hash::FxHashMap;

use crate::term::{Heap, Term};

#[derive(PartialEq)]
enum Visit {
    Inside,
    Head,
    Left,
}

/// Compounds of `term` such that every cycle passes through one, outermost first. The search does
/// not enter compounds below the root for which `is_cut` holds.
pub fn cycle_heads(heap: &Heap, term: Term, is_cut: impl Fn(Term) -> bool) -> Vec<Term> {
    let root = heap.deref(term);
    if !root.is_compound() || heap.is_acyclic(root) {
        return Vec::new();
    }
    let mut visits = FxHashMap::from_iter([(root, Visit::Inside)]);
    let mut entered = vec![root];
    let mut path = vec![(root, heap.args(root).iter())];
    while let Some((current, args)) = path.last_mut() {
        let Some(arg) = args.next().map(|&arg| heap.deref(arg)) else {
            if let Some(visit @ Visit::Inside) = visits.get_mut(current) {
                *visit = Visit::Left;
            }
            path.pop();
            continue;
        };
        if !arg.is_compound() || is_cut(arg) {
            continue;
        }
        match visits.get_mut(&arg) {
            Some(visit @ Visit::Inside) => *visit = Visit::Head,
            Some(_) => {}
            None => {
                visits.insert(arg, Visit::Inside);
                entered.push(arg);
                path.push((arg, heap.args(arg).iter()));
            }
        }
    }
    entered.retain(|compound| visits[compound] == Visit::Head);
    entered
}
