//! Finds where a cyclic term has to be cut to be written as finite text.

use crate::term::{Heap, Seen, Term};

/// Compounds of `term` such that every cycle passes through one, outermost first. The search does
/// not enter compounds below the root for which `is_cut` holds.
pub fn cycle_heads(heap: &Heap, term: Term, is_cut: impl Fn(Term) -> bool) -> Vec<Term> {
    let root = heap.deref(term);
    if !root.is_compound() || heap.is_acyclic(root) {
        return Vec::new();
    }
    let (mut entered, mut heads) = (Vec::new(), Seen::default());
    heap.visit_compounds(root, is_cut, |compound, closes_cycle| {
        if closes_cycle {
            heads.insert(heap, compound);
        } else {
            entered.push(compound);
        }
    });
    entered.retain(|&compound| heads.contains(compound));
    entered
}
