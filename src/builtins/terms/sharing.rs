//! Terms seen as graphs: which compounds are reached more than once, and copies that keep the rest.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::error::Result;
use crate::term::{Heap, Term, atoms};

/// Roughly what the tables here take for each compound and for each argument.
const BYTES_PER_ENTRY: usize = 48;

/// Each compound of a term once, from left to right, with whether it is reached more than once.
fn compounds(heap: &Heap, term: Term) -> Result<IndexMap<Term, bool, FxBuildHasher>> {
    let (mut found, mut pending) = (IndexMap::default(), vec![term]);
    while let Some(next) = pending.pop().map(|next| heap.deref(next)) {
        heap.meter.spend(1)?;
        if next.is_compound() && !*found.entry(next).and_modify(|it| *it = true).or_insert(false) {
            pending.extend(heap.args(next).iter().rev());
            heap.afford((found.len() + pending.len()) * 2 * BYTES_PER_ENTRY)?;
        }
    }
    Ok(found)
}

/// A compound like `original` whose arguments are still unbound.
fn shell(heap: &mut Heap, original: Term) -> Result<Term> {
    heap.reserve(heap.args(original).len() + 1)?;
    Ok(heap.functor(original).map_or(original, |functor| heap.skeleton(functor)))
}

/// Gives a shell the arguments of its original, or what `replacements` has in their place.
fn fill(heap: &mut Heap, shell: Term, original: Term, replacements: &FxHashMap<Term, Term>) {
    for (position, place) in heap.cells().places(shell).enumerate() {
        let argument = heap.arg(original, position);
        heap.set_cell(place, replacements.get(&argument).copied().unwrap_or(argument));
    }
}

/// A dereferenced term with variables replaced. Only the compounds that lead to one are copied.
pub fn substitute(
    heap: &mut Heap,
    term: Term,
    mut replacements: FxHashMap<Term, Term>,
) -> Result<Term> {
    let mut parents = FxHashMap::<Term, Vec<Term>>::default();
    let mut links = 0;
    for parent in compounds(heap, term)?.into_keys() {
        links += heap.args(parent).len();
        heap.meter.spend(heap.args(parent).len())?;
        heap.afford(links * 2 * BYTES_PER_ENTRY)?;
        let children = heap.args(parent).iter().map(|&child| heap.deref(child));
        for child in children.filter(|it| it.is_compound() || replacements.contains_key(it)) {
            parents.entry(child).or_default().push(parent);
        }
    }
    let (mut changed, mut copied) = (replacements.keys().copied().collect::<Vec<_>>(), Vec::new());
    while let Some(child) = changed.pop() {
        for parent in parents.remove(&child).unwrap_or_default() {
            heap.meter.spend(1)?;
            if let std::collections::hash_map::Entry::Vacant(room) = replacements.entry(parent) {
                copied.push((*room.insert(shell(heap, parent)?), parent));
                changed.push(parent);
            }
        }
    }
    copied.into_iter().for_each(|(copy, original)| fill(heap, copy, original, &replacements));
    Ok(replacements.get(&term).copied().unwrap_or(term))
}

builtins! {
    /// '$factorize_term'(@Term, -Skeleton, -Substitutions) is det.
    /// Skeleton is Term with a variable for each compound that is reached more than once, and
    /// Substitutions has Variable = Compound for each. Compounds that are merely equal do not count.
    fn factorize(m: &mut Machine, term: Term, skeleton: Term, substitutions: Term) -> Result<bool> {
        let heap = &mut m.heap;
        let (mut replacements, mut copies, mut equations) = (FxHashMap::default(), Vec::new(), Vec::new());
        for (original, is_shared) in compounds(heap, term)? {
            heap.meter.spend(1)?;
            let copy = shell(heap, original)?;
            let stand_in = if is_shared { heap.var() } else { copy };
            equations.extend(is_shared.then(|| heap.structure(atoms::EQUALS, &[stand_in, copy])));
            replacements.insert(original, stand_in);
            copies.push((copy, original));
        }
        copies.into_iter().for_each(|(copy, original)| fill(heap, copy, original, &replacements));
        let (root, equations) = (replacements.get(&term).copied().unwrap_or(term), heap.list(&equations));
        Ok(m.unify(skeleton, root)? && m.unify(substitutions, equations)?)
    }
}
