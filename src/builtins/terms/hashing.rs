//! Hashes of terms. They depend on spellings, never on addresses, so they hold from run to run.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::mixing::Mixer;
use crate::error::{Error, Result};
use crate::term::{Atom, Heap, Tag, Term};

/// A number, with the kind of thing that it counts.
fn tagged(tag: Tag, number: usize) -> u64 {
    (number as u64) << 3 | tag as u64
}

const RANGE: u64 = 1 << 24;

/// A plain hash looks at this many symbols at most, and so ends on a cyclic term.
const MOST_SYMBOLS: usize = 1 << 20;

/// Feeds `sink` an unambiguous spelling of the first symbols of a term, down to a depth. Variables
/// are numbered as they come. Returns how many of them there were.
fn spell(
    heap: &Heap,
    term: Term,
    depth: usize,
    symbols: usize,
    mut sink: impl FnMut(&[u8]),
) -> Result<usize> {
    let mut numbers = FxHashMap::default();
    let mut pending = SmallVec::<[(&[Term], usize); 8]>::new();
    if depth > 0 {
        pending.push((std::slice::from_ref(&term), depth));
    }
    let name = |atom: Atom, sink: &mut dyn FnMut(&[u8])| {
        let text = heap.text(atom);
        sink(&(2 * text.len() as u64 + u64::from(atom.is_text())).to_le_bytes());
        sink(text.as_bytes());
        heap.meter.charge(text.len());
    };
    let mut spelt = 0;
    while spelt < symbols {
        let Some((&[next, ref rest @ ..], depth)) = pending.pop() else { break };
        spelt += 1;
        heap.meter.spend(1)?;
        if !rest.is_empty() {
            pending.push((rest, depth));
        }
        let next = heap.deref(next);
        if let Some((functor, args)) = heap.compound(next) {
            sink(&tagged(Tag::Struct, functor.arity()).to_le_bytes());
            name(functor.name(), &mut sink);
            if depth > 1 && !args.is_empty() {
                pending.push((args, depth - 1));
            }
        } else if let Some(atom) = next.as_atom() {
            sink(&[Tag::Atom as u8]);
            name(atom, &mut sink);
        } else if next.is_var() {
            let unused = numbers.len();
            heap.afford_table(unused)?;
            sink(&tagged(Tag::Ref, *numbers.entry(next).or_insert(unused)).to_le_bytes());
        } else if next.is(Tag::Boxed) {
            let (header, _, value) = heap.box_parts(next);
            [header].iter().chain(value).for_each(|cell| sink(&cell.bits().to_le_bytes()));
            heap.meter.charge(8 * value.len());
        } else {
            sink(&next.bits().to_le_bytes());
        }
    }
    Ok(numbers.len())
}

/// The hash, and how many variables went into it.
fn hash(heap: &Heap, term: Term, depth: usize, range: u64) -> Result<(Term, usize)> {
    let mut mixer = Mixer::default();
    let variables = spell(heap, term, depth, MOST_SYMBOLS, |bytes| mixer.add(bytes))?;
    Ok((Term::small((mixer.finish() % range) as i64), variables))
}

builtins! {
    /// term_hash(@Term, -Hash) is det.
    /// Hash is an integer below 2^24 that equal ground terms share. It stays unbound for other terms.
    fn term_hash(m: &mut Machine, term: Term, key: Term) -> Result<bool> {
        Ok(!m.exec.heap.is_ground(term) || m.exec.unify(key, hash(&m.exec.heap, term, usize::MAX, RANGE)?.0)?)
    }

    /// term_hash(@Term, +Depth, +Range, -Hash) is det.
    /// As term_hash/2, looking at the top Depth levels only, with Hash below Range.
    fn shallow_hash(
        m: &mut Machine,
        term: Term,
        depth: i64,
        range: i64,
        key: Term,
    ) -> Result<bool> {
        if range < 1 {
            return Err(Error::domain("not_less_than_one", range));
        }
        let depth = usize::try_from(depth).unwrap_or(usize::MAX);
        let (found, variables) = hash(&m.heap, term, depth, range.min(Term::MAX_SMALL) as u64)?;
        Ok(variables > 0 || m.unify(key, found)?)
    }

    /// variant_hash(@Term, -Hash) is det.
    /// Hash is an integer below 2^24 that Term shares with its variants.
    fn variant_hash(m: &mut Machine, term: Term, key: Term) -> Result<bool> {
        m.exec.unify(key, hash(&m.exec.heap, term, usize::MAX, RANGE)?.0)
    }

    /// variant_sha1(@Term, -Digest) is det.
    /// Digest is an atom of 40 hexadecimal digits that Term shares with its variants only.
    fn variant_sha1(m: &mut Machine, term: Term, digest: Term) -> Result<bool> {
        if !m.heap.is_acyclic(term) {
            return Err(Error::type_error("acyclic_term", term));
        }
        if m.heap.variables(term).iter().any(|var| var.is(Tag::Attributed)) {
            return Err(Error::type_error("free_of_attvar", term));
        }
        let symbols = m.heap.tree_size(term, m.heap.max_cells).ok_or_else(Error::out_of_memory)?;
        let mut sha1 = sha1_smol::Sha1::new();
        spell(&m.heap, term, usize::MAX, symbols, |bytes| sha1.update(bytes))?;
        let found = m.heap.atom(&sha1.digest().to_string());
        m.unify(digest, found)
    }
}
