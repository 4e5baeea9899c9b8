//! Terms seen as graphs: which compounds are reached more than once, and copies that keep the rest.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::error::Result;
use crate::term::{Heap, Term, atoms};

/// Roughly what the tables here take for each compound and for each argument.
const BYTES_PER_ENTRY: usize = 48;
/// How far a term is followed as if nothing in it were shared.
const TREE_CELLS: usize = 20_000;
const TREE_DEPTH: usize = 200;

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

/// As `substitute`, by plain recursion. It gives up on a term that is deep, or large as a tree.
fn substitute_in_tree(
    heap: &mut Heap,
    term: Term,
    replacements: &mut FxHashMap<Term, Term>,
    (depth, budget): (usize, &mut usize),
) -> Option<Term> {
    if !term.is_compound() {
        return Some(if term.is_var() { *replacements.get(&term).unwrap_or(&term) } else { term });
    }
    let (places, depth) = (heap.cells().places(term), depth.checked_sub(1)?);
    *budget = budget.checked_sub(places.len() + 1)?;
    let (mut args, mut is_changed) = (SmallVec::<[Term; 4]>::new(), false);
    for place in places {
        let original = heap.deref(heap[place]);
        args.push(substitute_in_tree(heap, original, replacements, (depth, budget))?);
        is_changed |= args.last() != Some(&original);
    }
    let name = heap.functor(term)?.name();
    Some(match is_changed {
        true => *replacements.entry(term).or_insert_with(|| heap.structure(name, &args)),
        false => term,
    })
}

/// A dereferenced term with variables replaced. Only the compounds that lead to one are copied.
pub fn substitute(
    heap: &mut Heap,
    term: Term,
    mut replacements: FxHashMap<Term, Term>,
) -> Result<Term> {
    let (mut budget, mut tried) = (TREE_CELLS, replacements.clone());
    let quick = substitute_in_tree(heap, term, &mut tried, (TREE_DEPTH, &mut budget));
    heap.meter.charge(TREE_CELLS - budget);
    if let Some(copy) = quick {
        return Ok(copy);
    }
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
