//! The list predicates that are called too often to be left to library(lists).

use dashu_int::{IBig, UBig};

use crate::builtins::{Argument, Maybe, NonNeg};
use crate::error::{Error, Result};
use crate::machine::{Control, Machine, OccursCheck};
use crate::term::{Heap, ListEnd, Tag, Term, atoms};

/// Gives ever longer lists. Its terms are the open tail, the length, and two counts: the elements
/// before the tail, and those to add.
fn next_length(m: &mut Machine) -> Result<Control> {
    let [tail, length, known, added, ..] = m.args;
    let (mut tail, mut known, mut added) = (tail, known, added.small_value() as usize);
    // Binding a plain tail before the choice point keeps this element for all the longer lists.
    if added == 1 && m.heap.deref(tail).is(Tag::Ref) {
        let rest = m.heap.var();
        let longer = m.heap.fresh_list(1, rest)?;
        m.unify(tail, longer)?;
        (tail, known, added) = (rest, Term::count(known.small_value() as usize + 1), 0);
    }
    m.retry(&[tail, length, known, Term::count(added + 1)], next_length);
    let rest = m.heap.fresh_list(added, Term::NIL)?;
    let total = Term::count(known.small_value() as usize + added);
    Ok((m.unify(tail, rest)? && m.unify(length, total)?).into())
}

/// A number of steps that leads where `skip` does, and is short on a cyclic list; none if negative.
#[cold]
fn equivalent_skip(heap: &Heap, skip: IBig, list: Term) -> Option<usize> {
    let skip = UBig::try_from(skip).ok()?;
    match heap.skip_list(list) {
        (lead, ListEnd::Cycle(pair)) if skip > lead.into() => {
            Some(lead + (skip - lead) % cycle_length(heap, pair))
        }
        _ => Some(skip.try_into().unwrap_or(usize::MAX)),
    }
}

fn cycle_length(heap: &Heap, start: Term) -> usize {
    let next = |&pair: &Term| Some(heap.arg(pair, 1)).filter(|&next| next != start);
    std::iter::successors(Some(start), next).count()
}

/// What a glance at two terms tells about unifying them. A later variant outweighs an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Glance {
    Identical,
    /// They differ in one place only, where a plain variable stands.
    OneBinding,
    Unsure,
    Clash,
}

/// The terms are dereferenced.
#[inline(always)]
fn glance(heap: &Heap, left: Term, right: Term, depth: u8) -> Glance {
    if left == right {
        Glance::Identical
    } else if left.is_var() || right.is_var() {
        if left.is(Tag::Ref) || right.is(Tag::Ref) { Glance::OneBinding } else { Glance::Unsure }
    } else if let Some((skip, arity)) = heap.same_functor(left, right) {
        glance_at_arguments(heap, left.index() + skip, right.index() + skip, arity, depth)
    } else if left.is(Tag::Boxed) && heap.identical(left, right) {
        Glance::Identical
    } else {
        Glance::Clash
    }
}

fn glance_at_arguments(heap: &Heap, left: usize, right: usize, arity: usize, depth: u8) -> Glance {
    heap.meter.charge(arity);
    if depth == 0 {
        return Glance::Unsure;
    }
    let mut verdict = Glance::Identical;
    for (&left, &right) in heap.cells().0[left..left + arity].iter().zip(&heap.cells().0[right..]) {
        verdict = match (verdict, glance(heap, heap.deref(left), heap.deref(right), depth - 1)) {
            (_, Glance::Clash) => return Glance::Clash,
            (Glance::OneBinding, Glance::OneBinding) => Glance::Unsure,
            (so_far, next) => so_far.max(next),
        };
    }
    verdict
}

/// The first pair whose head may unify with the dereferenced `element`.
#[inline]
fn next_candidate(heap: &Heap, element: Term, list: Term) -> Result<(Term, Glance), ListEnd> {
    const DEPTH: u8 = 3;
    let mut verdict = Glance::Clash;
    let mut may_unify = |head| {
        verdict = glance(heap, element, heap.deref(head), DEPTH);
        verdict != Glance::Clash
    };
    // Most searches are for a constant, or for a term whose first argument is one.
    let is_word = |term: Term| term.is(Tag::Int) || term.is(Tag::Atom);
    let pair = match heap.args(element).first().map(|&first| heap.deref(first)) {
        None if is_word(element) => {
            heap.find_pair(list, |head| (head == element || head.is_var()) && may_unify(head))
        }
        Some(key) if is_word(key) && element.is(Tag::Struct) => heap.find_pair(list, |head| {
            // Without arguments, this cell is not the structure's; but then its functor differs.
            let first =
                head.is(Tag::Struct).then(|| heap.cells().0.get(head.index() + 1)).flatten();
            first.is_none_or(|&first| first == key || first.is_var()) && may_unify(head)
        }),
        _ => heap.find_pair(list, &mut may_unify),
    };
    Ok((pair?, verdict))
}

/// `( Element = Candidate -> true ; memberchk(Element, Rest) )`, for when constraints have a say.
fn check_with_constraints(m: &mut Machine, element: Term, candidate: Term, rest: Term) -> Control {
    let test = m.heap.structure(atoms::EQUALS, &[element, candidate]);
    let found = m.heap.structure(atoms::ARROW, &[test, Term::TRUE]);
    let further = m.heap.make("memberchk", &[element, rest]);
    let goal = m.heap.structure(atoms::SEMICOLON, &[found, further]);
    m.call_in(atoms::SYSTEM, goal)
}

/// Binding the end of a lazy list produces its next elements, which are then searched.
fn check_lazy_list(m: &mut Machine, element: Term, end: Term) -> Control {
    let (head, tail) = (m.heap.var(), m.heap.var());
    let longer = m.heap.pair(head, tail);
    let extend = m.heap.structure(atoms::EQUALS, &[end, longer]);
    let search = m.heap.make("memberchk", &[element, end]);
    let goal = m.heap.structure(atoms::ARROW, &[extend, search]);
    m.call_in(atoms::SYSTEM, goal)
}

builtins! {
    /// length(?List, ?Length) is nondet.
    /// List has Length elements. It can measure a list, make one of fresh variables, or, with
    /// neither known, give lists of every length in turn.
    fn length(m: &mut Machine, list: Term, length: Maybe<NonNeg>) -> Result<Control> {
        let (known, end) = m.heap.skip_list(list);
        let ListEnd::Partial(tail) = end else {
            end.require_nil(list)?;
            return m.unify(length.term, Term::count(known)).map(Control::from);
        };
        match length.value.map(NonNeg::get) {
            Some(wanted) if wanted < known => Ok(Control::Fail),
            Some(wanted) => {
                let rest = m.heap.fresh_list(wanted - known, Term::NIL)?;
                m.unify(tail, rest).map(Control::from)
            }
            None if tail == length.term => Ok(Control::Fail),
            None => {
                m.args[..4].copy_from_slice(&[
                    tail,
                    length.term,
                    Term::count(known),
                    Term::count(0),
                ]);
                next_length(m)
            }
        }
    }

    /// memberchk(?Element, +List) is semidet.
    /// Unifies Element with the first element of List that it can, and tries no others.
    fn memberchk(m: &mut Machine, element: Term, list: Term) -> Result<Control> {
        let mut rest = list;
        // Only a cyclic list has more candidates than the heap has cells.
        for _ in 0..=m.heap.top() {
            let (pair, verdict) = match next_candidate(&m.heap, element, rest) {
                Ok(found) => found,
                Err(ListEnd::Nil) => return Ok(Control::Fail),
                Err(ListEnd::Other(end)) => return Err(Error::type_error("list", end)),
                Err(ListEnd::Cycle(_)) => break,
                Err(ListEnd::Partial(end)) if end.is(Tag::Attributed) => {
                    return Ok(check_lazy_list(m, element, end));
                }
                Err(ListEnd::Partial(end)) => {
                    let tail = m.heap.var();
                    let longer = m.heap.pair(element, tail);
                    return m.unify(end, longer).map(Control::from);
                }
            };
            let candidate = m.heap[pair.index()];
            rest = m.heap[pair.index() + 1];
            if verdict <= Glance::OneBinding && m.occurs_check() == OccursCheck::Off {
                return m.unify(element, candidate).map(Control::from);
            }
            m.heap.meter.spend(1)?;
            let (unifies, bindings) = m.speculate(|m| m.unify(element, candidate));
            if unifies? {
                if bindings.iter().any(|(var, _)| var.is(Tag::Attributed)) {
                    return Ok(check_with_constraints(m, element, candidate, rest));
                }
                bindings.into_iter().for_each(|(var, value)| m.bind(var, value));
                return Ok(Control::Succeed);
            }
        }
        Err(Error::type_error("list", list))
    }

    /// numlist(+Low, +High, -List) is semidet.
    /// List holds the integers from Low to High. Fails if High is below Low.
    fn numlist(m: &mut Machine, low: IBig, high: IBig, list: Term) -> Result<bool> {
        if high < low {
            return Ok(false);
        }
        let count = usize::try_from(&high - &low + 1_u8).unwrap_or(usize::MAX);
        let small = |bound| Term::try_small(i64::try_from(bound).ok()?)?.as_small();
        let numbers = if let (Some(low), Some(high)) = (small(&low), small(&high)) {
            m.heap.reserve(count.saturating_mul(2))?;
            m.heap.long_list((low..high + 1).map(Term::small), Term::NIL)?
        } else {
            let words = low.as_sign_words().1.len().max(high.as_sign_words().1.len());
            m.heap.reserve(count.saturating_mul(3 + words))?;
            let number = |n: usize| m.heap.meter.spend(1 + words / 8).map(|()| m.heap.number(&(&low + n).into()));
            let numbers = (0..count).map(number).collect::<Result<Vec<Term>>>()?;
            m.heap.long_list(numbers, Term::NIL)?
        };
        m.unify(list, numbers)
    }

    /// '$skip_list'(-Length, @List, -Tail) is det.
    /// List starts with Length list cells, and Tail is what follows them.
    fn skip_list(m: &mut Machine, length: Term, list: Term, tail: Term) -> Result<bool> {
        let (count, end) = m.heap.skip_list(list);
        let rest = match end {
            ListEnd::Nil => Term::NIL,
            ListEnd::Partial(rest) | ListEnd::Other(rest) | ListEnd::Cycle(rest) => rest,
        };
        Ok(m.unify(length, Term::count(count))? && m.unify(tail, rest)?)
    }

    /// '$element_at'(+Skip, ?List, ?Element) is semidet.
    /// Element follows the first Skip elements of List, which is extended if it is partial.
    fn element_at(m: &mut Machine, skip: Term, list: Term, element: Term) -> Result<bool> {
        let mut left = match skip.as_small() {
            Some(skip @ 0..) if skip as u64 <= m.heap.top() as u64 => skip as usize,
            _ => match equivalent_skip(&m.heap, IBig::take(m, skip)?, list) {
                Some(skip) => skip,
                None => return Ok(false),
            },
        };
        let mut rest = list;
        m.heap.meter.charge(left.min(m.heap.top()));
        while rest.is(Tag::Pair) {
            if left == 0 {
                return m.exec.unify(element, m.exec.heap[rest.index()]);
            }
            (rest, left) = (m.heap.deref(m.heap[rest.index() + 1]), left - 1);
        }
        if !rest.is_var() {
            return Ok(false);
        }
        let tail = m.heap.var();
        let last = m.heap.pair(element, tail);
        let longer = m.heap.fresh_list(left, last)?;
        m.unify(rest, longer)
    }

    /// '$sum_integers'(@List, -Sum) is semidet.
    /// Sum is the total of a proper list of small integers. Fails on anything else.
    fn sum_integers(m: &mut Machine, list: Term, sum: Term) -> Result<bool> {
        let mut total = 0_i128;
        let is_other =
            |head| m.heap.deref(head).as_small().map(|value| total += i128::from(value)).is_none();
        if m.heap.find_pair(list, is_other) != Err(ListEnd::Nil) {
            return Ok(false);
        }
        let total = m.heap.wide_integer(total);
        m.unify(sum, total)
    }
}
