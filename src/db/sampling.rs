//! Chooses what a new index takes its keys from, by comparing a call with a sample of the clauses.
//!
//! The best place is the one where the most sampled clauses have another symbol than the call. If
//! none has, most clauses match the call, and no index would save much.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::Clause;
use super::index::Basis;
use super::list::ClauseList;
use crate::term::{Cells, Term};

const SAMPLE_SIZE: usize = 8;
/// The most places of a call that are compared.
const MAX_PLACES: usize = 2048;

/// What a list remembers of the samplings that found no basis, so that it is seldom sampled in vain.
#[derive(Clone, Copy, Default)]
pub struct Futility {
    /// A bit for the `mode` of each such call.
    modes: u32,
    /// How many more calls of those modes are not sampled for.
    skips: u8,
    /// Varies the number of skips, or a call that comes at regular intervals could always be skipped.
    rounds: u8,
}

/// A hash of which arguments, and which of their own arguments, are bound. None if none is.
#[inline]
fn mode(cells: Cells, args: &[Term]) -> Option<u32> {
    let mut bound = 0_u64;
    for &arg in args {
        let arg = cells.deref(arg);
        bound = bound.rotate_left(1) ^ u64::from(!arg.is_var());
        if arg.is_compound() {
            for inner in cells.args(arg).take(8) {
                bound = bound.rotate_left(1) ^ u64::from(!inner.is_var());
            }
        }
    }
    (bound != 0).then(|| FxBuildHasher.hash_one(bound) as u32 % u32::BITS)
}

/// A basis that the call has a key for, and that tells it from some of the clauses.
#[inline]
pub fn helpful_basis(list: &ClauseList, cells: Cells, args: &[Term]) -> Option<Basis> {
    let (mode, mut futility) = (1 << mode(cells, args)?, list.futility.get());
    if futility.skips == 0 {
        futility.modes = 0;
    }
    if futility.modes & mode != 0 {
        futility.skips -= 1;
    } else if let Some(basis) = best_basis(&list.sample(SAMPLE_SIZE), cells, args) {
        return Some(basis);
    } else {
        futility.modes |= mode;
        futility.rounds = futility.rounds.wrapping_add(1);
        futility.skips = 64 + FxBuildHasher.hash_one(futility.rounds) as u8 % 64;
    }
    list.futility.set(futility);
    None
}

/// A place in the call, with what the sampled clauses have there.
struct Place {
    /// The place whose argument this is.
    parent: Option<usize>,
    position: usize,
    called: Term,
    /// None for a clause that has a variable, or another functor, further out.
    sampled: [Option<Term>; SAMPLE_SIZE],
}

#[inline(never)]
fn best_basis(sample: &[Rc<Clause>], cells: Cells, args: &[Term]) -> Option<Basis> {
    let argument = |(position, &arg): (usize, &Term)| Place {
        parent: None,
        position,
        called: cells.deref(arg),
        sampled: std::array::from_fn(|n| Some(sample.get(n)?.cells().at(position))),
    };
    let mut places: Vec<Place> = args.iter().enumerate().map(argument).collect();
    // Breadth first, so that of equally good places the one quickest to reach is taken.
    let (mut at, mut best, mut most_clashes) = (0, None, 0);
    while at < places.len() && most_clashes + 1 < sample.len().max(2) {
        let Place { called, mut sampled, .. } = places[at];
        let (key, mut clashes) = (cells.key(called), 0);
        for (term, clause) in sampled.iter_mut().zip(sample) {
            let own = term.and_then(|term| clause.cells().key(term));
            clashes += usize::from(key.is_some() && own.is_some() && own != key);
            *term = term.filter(|_| own == key);
        }
        if clashes > most_clashes {
            (best, most_clashes) = (Some(at), clashes);
        }
        if sampled.iter().any(Option::is_some) {
            let room = MAX_PLACES.saturating_sub(places.len());
            for (position, called) in cells.args(called).enumerate().take(room) {
                let sampled = std::array::from_fn(|n| {
                    sampled[n].and_then(|term| sample[n].cells().args(term).nth(position))
                });
                places.push(Place { parent: Some(at), position, called, sampled });
            }
        }
        at += 1;
    }
    let outwards = std::iter::successors(best, |&at| places[at].parent);
    let mut path: Vec<usize> = outwards.map(|at| places[at].position).collect();
    let position = path.pop()?;
    path.reverse();
    let whole = whole_arguments(sample, cells, args);
    let is_whole = position < u16::BITS as usize && whole >> position & 1 == 1;
    Some(
        if path.is_empty() && (!is_whole || whole.is_power_of_two() || is_unique(sample, position))
        {
            Basis::Argument(position)
        } else if is_whole {
            Basis::Whole(whole)
        } else {
            Basis::Inside(position, path.into())
        },
    )
}

/// The arguments that the call and all the sample have a deep key for, and do not all agree in.
/// One index on these does the work of several levels of indexes on single symbols.
fn whole_arguments(sample: &[Rc<Clause>], cells: Cells, args: &[Term]) -> u16 {
    let mut positions = 0;
    for (position, &arg) in args.iter().enumerate().take(u16::BITS as usize) {
        let Some(key) = cells.deep_key(cells.deref(arg)) else { continue };
        let own = |clause: &Rc<Clause>| clause.cells().deep_key(clause.cells().at(position));
        let keys: Option<Vec<_>> = sample.iter().map(own).collect();
        if keys.is_some_and(|keys| keys.iter().any(|&own| own != key)) {
            positions |= 1 << position;
        }
    }
    positions
}

/// Whether no two sampled clauses have the same outermost symbol in this argument.
fn is_unique(sample: &[Rc<Clause>], position: usize) -> bool {
    let key = |clause: &Rc<Clause>| clause.cells().key(clause.cells().at(position));
    let keys: Vec<_> = sample.iter().map(key).collect();
    keys.iter().enumerate().all(|(n, key)| !keys[..n].contains(key))
}
