//! Sorting lists in the standard order of terms.
//!
//! Comparing terms is slow next to comparing words. So each key is given a rank, a word that never
//! contradicts the order; the ranks are sorted, and only keys of equal rank are compared in full.

use std::cmp::Ordering;

use crate::arith::nearest_float;
use crate::builtins::Argument;
use crate::dict::{Dict, missing_key};
use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::term::{Atom, Functor, Heap, ListEnd, Tag, Term, View, atoms};

#[derive(Clone, Copy)]
struct Order {
    descending: bool,
    unique: bool,
}

impl Order {
    const STRICT: Order = Order { descending: false, unique: true };
    const STABLE: Order = Order { descending: false, unique: false };
}

impl Argument for Order {
    fn take(m: &Machine, term: Term) -> Result<Order> {
        let (descending, unique) = match Atom::take(m, term)? {
            atoms::BEFORE | atoms::LESS => (false, true),
            atoms::NOT_AFTER | atoms::AT_MOST => (false, false),
            atoms::AFTER | atoms::GREATER => (true, true),
            atoms::NOT_BEFORE | atoms::AT_LEAST => (true, false),
            _ => return Err(Error::domain("order", term)),
        };
        Ok(Order { descending, unique })
    }
}

/// Argument positions, from 1, and keys of dicts, that lead from an element to its key.
struct Path(Vec<Term>);

impl Argument for Path {
    fn take(m: &Machine, term: Term) -> Result<Path> {
        let position = |step: Term| match step.as_small() {
            Some(1..) => Ok(step),
            None if step.is_text_atom() => Ok(step),
            Some(_) => Err(Error::domain("not_less_than_one", step)),
            None => Err(Error::expected("sort_key", step)),
        };
        Ok(Path(match term.tag() {
            Tag::Pair => m.heap.elements(term)?.into_iter().map(position).collect::<Result<_>>()?,
            _ if term == Term::small(0) => Vec::new(),
            _ => vec![position(term)?],
        }))
    }
}

impl Path {
    fn follow(&self, heap: &Heap, element: Term) -> Result<Term> {
        self.0.iter().try_fold(element, |term, &step| {
            if let Some(dict) = Dict::of(heap, term) {
                return dict.get(heap, step).ok_or_else(|| missing_key(step, term));
            }
            let position = step.as_small().ok_or_else(|| Error::expected("dict", term))?;
            let (_, args) = heap.compound(term).ok_or_else(|| Error::expected("compound", term))?;
            let missing = || vec!["argument".into(), step.into(), term.into()];
            let found = usize::try_from(position - 1)
                .ok()
                .and_then(|at| args.get(at))
                .ok_or_else(|| Error::formal("existence_error", missing()))?;
            Ok(heap.deref(*found))
        })
    }
}

#[derive(Clone, Copy)]
struct Entry {
    rank: u64,
    key: Term,
    element: Term,
}

/// The kind of term in the top three bits, then as much of its value as fits.
#[inline]
fn rank(heap: &Heap, term: Term) -> u64 {
    let of_text = |text: &str| {
        let mut bytes = [0; 8];
        bytes.iter_mut().zip(text.bytes()).for_each(|(place, byte)| *place = byte);
        u64::from_be_bytes(bytes)
    };
    // Adding zero makes one zero of the two.
    let of_float = |value: f64| match (value + 0.0).to_bits() {
        _ if value.is_nan() => 0,
        bits if value < 0.0 => !bits,
        bits => bits | 1 << 63,
    };
    let (kind, value) = match term.as_small() {
        Some(value) => (1, of_float(value as f64)),
        None => match heap.view(term) {
            View::Var(var) => (0, var.bits()),
            View::Number(number) => (1, of_float(nearest_float(&number))),
            View::String(text) => (2, of_text(text)),
            View::Atom(atom) => (3 + u64::from(atom.is_text()), of_text(heap.text(atom))),
            View::Compound(..) => (5, 0),
        },
    };
    kind << 61 | value >> 3
}

/// Ranks each key by its first argument's first argument and so on, as far as all keys look alike.
fn assign_ranks(heap: &Heap, entries: &mut [Entry], descending: bool) -> Result<()> {
    const MAX_DESCENT: usize = 4;
    let leading =
        |entry: &Entry, depth: usize| (0..depth).fold(entry.key, |key, _| heap.arg(key, 0));
    let all_alike = |&depth: &usize| {
        let first = leading(&entries[0], depth);
        entries
            .iter()
            .all(|it| matches!(heap.same_functor(first, leading(it, depth)), Some((_, 1..))))
    };
    let depth = (0..MAX_DESCENT).take_while(all_alike).count();
    let flip = if descending { u64::MAX } else { 0 };
    for stretch in entries.chunks_mut(1 << 12) {
        stretch.iter_mut().for_each(|entry| entry.rank = rank(heap, leading(entry, depth)) ^ flip);
        heap.meter.spend(stretch.len())?;
    }
    Ok(())
}

/// Sorts by a word, in stages between which it can be stopped. `sort` sorts a short stretch.
fn sort_in_stages<T, K: Ord>(
    heap: &Heap,
    items: &mut [T],
    key: impl Fn(&T) -> K + Copy,
    sort: impl Fn(&mut [T]) + Copy,
) -> Result<()> {
    const STAGE_BYTES: usize = 4 << 20;
    if size_of_val(items) <= STAGE_BYTES {
        sort(items);
    } else {
        let (left, right) = items.split_at_mut(items.len() / 2);
        sort_in_stages(heap, left, key, sort)?;
        sort_in_stages(heap, right, key, sort)?;
        // The stable sort finds the two runs, and only merges them.
        items.sort_by_key(key);
    }
    heap.meter.spend(items.len())
}

/// A stable sort. The standard library's may panic, as cyclic terms have no consistent order.
fn merge_sort(
    heap: &Heap,
    entries: &mut [Entry],
    spare: &mut Vec<Entry>,
    after: &impl Fn(&Entry, &Entry) -> bool,
) -> Result<()> {
    if entries.len() <= 4 {
        for next in 1..entries.len() {
            let mut at = next;
            while at > 0 && after(&entries[at - 1], &entries[at]) {
                entries.swap(at - 1, at);
                at -= 1;
            }
        }
        return heap.meter.spend(entries.len());
    }
    let mut right = entries.len() / 2;
    merge_sort(heap, &mut entries[..right], spare, after)?;
    merge_sort(heap, &mut entries[right..], spare, after)?;
    if !after(&entries[right - 1], &entries[right]) {
        return Ok(());
    }
    spare.clear();
    spare.extend_from_slice(&entries[..right]);
    let mut to = 0;
    for left in spare.iter() {
        while right < entries.len() && after(left, &entries[right]) {
            entries[to] = entries[right];
            (to, right) = (to + 1, right + 1);
            heap.meter.spend(1)?;
        }
        entries[to] = *left;
        to += 1;
        heap.meter.spend(1)?;
    }
    Ok(())
}

/// Single words are sorted sooner than entries. So each entry's position takes the place of its
/// rank's last byte, which also keeps the sort stable.
fn sort_by_numbered_ranks(entries: &mut Vec<Entry>) {
    let mut words: Vec<u64> = entries.iter().zip(0..).map(|(it, n)| it.rank & !0xff | n).collect();
    words.sort_unstable();
    let entry = |word: &u64| Entry { rank: word >> 8, ..entries[*word as usize & 0xff] };
    *entries = words.iter().map(entry).collect();
}

fn sort_entries(heap: &Heap, entries: &mut Vec<Entry>, order: Order) -> Result<()> {
    if entries.len() < 2 {
        return Ok(());
    }
    assign_ranks(heap, entries, order.descending)?;
    let rank = |entry: &Entry| entry.rank;
    match entries.len() {
        9..=256 => sort_by_numbered_ranks(entries),
        _ => sort_in_stages(heap, entries, rank, |stretch| stretch.sort_by_key(rank))?,
    }
    let wrong = if order.descending { Ordering::Less } else { Ordering::Greater };
    let after = |a: &Entry, b: &Entry| a.key != b.key && heap.compare(a.key, b.key) == wrong;
    let mut spare = Vec::new();
    for run in entries.chunk_by_mut(|a, b| a.rank == b.rank).filter(|run| run.len() > 1) {
        merge_sort(heap, run, &mut spare, &after)?;
    }
    let mut spent = Ok(());
    if order.unique {
        entries.dedup_by(|a, b| {
            a.rank == b.rank && spent.is_ok() && {
                spent = heap.meter.spend(1);
                heap.identical(a.key, b.key)
            }
        });
    }
    spent
}

/// A cyclic list has finitely many different elements, so it can be sorted into a set.
fn elements_to_sort(heap: &Heap, list: Term, order: Order) -> Result<Vec<Term>> {
    let mut elements = Vec::with_capacity(64);
    match heap.scan_list(list, |element| elements.push(element)) {
        ListEnd::Cycle(_) if order.unique => {}
        end => end.require_nil(list)?,
    }
    heap.afford(elements.len() * 2 * size_of::<Term>())?;
    Ok(elements)
}

fn sorted_by(
    heap: &mut Heap,
    elements: Vec<Term>,
    order: Order,
    key: impl Fn(&Heap, Term) -> Result<Term>,
) -> Result<Term> {
    let mut entries = Vec::with_capacity(elements.len());
    crate::host::prefer_large_pages(&mut entries);
    for element in elements {
        entries.push(Entry { rank: 0, key: key(heap, element)?, element });
        if entries.len().is_multiple_of(1 << 14) {
            heap.meter.spend(1 << 14)?;
        }
    }
    sort_entries(heap, &mut entries, order)?;
    heap.long_list(entries.iter().map(|entry| entry.element), Term::NIL)
}

fn sorted_whole(heap: &mut Heap, list: Term, order: Order) -> Result<Term> {
    let mut elements = elements_to_sort(heap, list, order)?;
    if !elements.iter().all(|element| element.is(Tag::Int)) {
        return sorted_by(heap, elements, order, |_, element| Ok(element));
    }
    let value = |element: &Term| element.bits() as i64;
    sort_in_stages(heap, &mut elements, value, |stretch| stretch.sort_unstable_by_key(value))?;
    if order.unique {
        elements.dedup();
    }
    if order.descending {
        elements.reverse();
    }
    heap.long_list(elements, Term::NIL)
}

builtins! {
    /// sort(+List, -Sorted) is det.
    /// Sorted holds the elements of List in the standard order, without duplicates.
    fn sort(m: &mut Machine, list: Term, sorted: Term) -> Result<bool> {
        let result = sorted_whole(&mut m.heap, list, Order::STRICT)?;
        m.unify(sorted, result)
    }

    /// msort(+List, -Sorted) is det.
    /// Sorted holds the elements of List in the standard order, duplicates included.
    fn msort(m: &mut Machine, list: Term, sorted: Term) -> Result<bool> {
        let result = sorted_whole(&mut m.heap, list, Order::STABLE)?;
        m.unify(sorted, result)
    }

    /// sort(+Key, +Order, +List, -Sorted) is det.
    /// Sorts on the argument at position Key of each element: 0 is the whole element, and a list of
    /// positions reaches deeper. In a dict, Key is a key.
    /// With Order @< or @>, only the first of elements with equal keys is
    /// kept; with @=< or @>=, all stay, in their original order.
    fn sort_on(m: &mut Machine, key: Path, order: Order, list: Term, sorted: Term) -> Result<bool> {
        let result = if key.0.is_empty() {
            sorted_whole(&mut m.heap, list, order)?
        } else {
            let elements = elements_to_sort(&m.heap, list, order)?;
            sorted_by(&mut m.heap, elements, order, |heap, element| key.follow(heap, element))?
        };
        m.unify(sorted, result)
    }

    /// keysort(+Pairs, -Sorted) is det.
    /// Sorts Key-Value pairs by key. Pairs with equal keys all stay, in their original order.
    fn keysort(m: &mut Machine, pairs: Term, sorted: Term) -> Result<bool> {
        let pairs = elements_to_sort(&m.heap, pairs, Order::STABLE)?;
        let result = sorted_by(&mut m.heap, pairs, Order::STABLE, |heap, pair| {
            let [key] =
                heap.matches(pair, Functor::MINUS).ok_or_else(|| Error::expected("pair", pair))?;
            Ok(key)
        })?;
        m.unify(sorted, result)
    }
}

#[cfg(test)]
mod tests {
    use dashu_int::IBig;
    use dashu_ratio::RBig;

    use super::*;

    fn samples(heap: &mut Heap) -> Vec<Term> {
        let mut terms = vec![heap.var(), heap.var(), Term::NIL];
        let floats =
            [f64::NAN, f64::NEG_INFINITY, -1.5, -0.0, 0.0, 5e-324, 1.0, 1e18, f64::INFINITY];
        terms.extend(floats.map(|value| heap.float(value)));
        terms.extend([i64::MIN, -1, 0, 1, 1 << 59, (1 << 59) + 1].map(|value| heap.integer(value)));
        terms.push(heap.number(&(IBig::ONE << 2000).into()));
        terms.push(heap.number(&(RBig::NEG_ONE / (IBig::ONE << 2000)).into()));
        for text in ["", "\0", "A", "a", "alphabet", "alphabets", "alphabeu", "é"] {
            terms.extend([heap.atom(text), heap.string(text)]);
        }
        terms
    }

    #[test]
    fn ranks_never_contradict_the_standard_order() {
        let mut heap = Heap::default();
        let leaves = samples(&mut heap);
        let pairs = leaves.iter().flat_map(|&a| leaves.iter().map(move |&b| (a, b)));
        let pairs: Vec<Term> = pairs.map(|(a, b)| heap.pair(a, b)).collect();
        let mixed = [&leaves[..], &pairs[..]].concat();
        for (terms, descending) in [(leaves, false), (pairs, true), (mixed, false)] {
            let mut expected = terms.clone();
            expected
                .sort_by(|&a, &b| if descending { heap.compare(b, a) } else { heap.compare(a, b) });
            let order = Order { descending, unique: false };
            let sorted = sorted_by(&mut heap, terms, order, |_, term| Ok(term)).unwrap();
            assert_eq!(heap.elements(sorted).unwrap(), expected);
        }
    }
}
