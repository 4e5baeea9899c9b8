//! Parts of a text by position: `sub_atom/5`, `sub_string/5` and `string_code/3`.
//!
//! Positions count characters. An enumeration also carries byte offsets from answer to answer, so
//! that a step costs the same anywhere in a long text, ASCII or not.

use super::characters::lower;
use super::places::Place;
use crate::builtins::forms::{Atomic, Form, char_count, spelling};
use crate::builtins::{Argument, Maybe, NonNeg};
use crate::error::{Error, Part, Result};
use crate::machine::{Control, Machine, Text};
use crate::term::{Heap, Term};

// An enumeration keeps the built-in's five arguments, with texts as atoms or strings, and then these.
const AS_ATOM: usize = 5;
const TOTAL: usize = 6;
const START: usize = 7;
const END: usize = 9;
const SAVED: usize = 11;

/// A text as a term that a choice point can hold.
fn held(heap: &mut Heap, text: Text) -> Term {
    match text {
        Text::Atom(atom) => atom.into(),
        Text::String(term) => term,
        Text::Owned(text) => heap.string(&text),
    }
}

/// An enumeration reads only a little of it at each step.
fn held_text(heap: &Heap, term: Term) -> &str {
    term.as_atom().map_or_else(
        || heap.unmetered_string(term).unwrap_or_default(),
        |atom| heap.atoms.text(atom),
    )
}

fn saved(m: &Machine) -> [Term; SAVED] {
    std::array::from_fn(|n| m.args[n])
}

fn unify_positions(m: &mut Machine, start: usize, end: usize) -> Result<bool> {
    let total = m.args[TOTAL].small_value() as usize;
    Ok(m.exec.unify(m.exec.args[1], Term::count(start))?
        && m.exec.unify(m.exec.args[2], Term::count(end - start))?
        && m.exec.unify(m.exec.args[3], Term::count(total - end))?)
}

fn unify_part(m: &mut Machine, start: Place, end: Place) -> Result<Control> {
    if !unify_positions(m, start.chars, end.chars)? {
        return Ok(Control::Fail);
    }
    let part = &held_text(&m.heap, m.args[0])[start.bytes..end.bytes];
    let as_atom = m.args[AS_ATOM] == Term::TRUE;
    if let (true, &[only], true) = (as_atom, part.as_bytes(), m.heap.deref(m.args[4]).is_var()) {
        let character = m.heap.character(only.into());
        return m.exec.unify(m.exec.args[4], character).map(Control::from);
    }
    let form = if as_atom { Form::Atom } else { Form::String };
    form.unify(m, m.args[4], Text::Owned(part.to_owned())).map(Control::from)
}

/// Gives the part from `START` to `END`. Which of the three counts is bound says how to move on.
fn next_part(m: &mut Machine) -> Result<Control> {
    let (start, end) = (Place::restore(&m.args[START..]), Place::restore(&m.args[END..]));
    let text = held_text(&m.heap, m.args[0]);
    let following = match [1, 2, 3].map(|n| !m.heap.deref(m.args[n]).is_var()) {
        [true, ..] => Some(start).zip(end.next(text)),
        [_, true, _] => start.next(text).zip(end.next(text)),
        [.., true] => start.next(text).filter(|_| start != end).zip(Some(end)),
        _ => Some(start).zip(end.next(text)).or_else(|| start.next(text).map(|next| (next, next))),
    };
    if let Some((start, end)) = following {
        let mut terms = saved(m);
        start.save(&mut terms[START..]);
        end.save(&mut terms[END..]);
        m.retry(&terms, next_part);
    }
    unify_part(m, start, end)
}

/// Gives the first occurrence of the known part from `START` on.
fn next_occurrence(m: &mut Machine) -> Result<Control> {
    let from = Place::restore(&m.args[START..]);
    let (text, part) = (held_text(&m.heap, m.args[0]), held_text(&m.heap, m.args[4]));
    let rest = &text[from.bytes..];
    m.heap.meter.charge(part.len());
    let Some(skipped) = rest.find(part) else { return Ok(Control::Fail) };
    let start = from.past(&rest[..skipped]);
    let end = start.past(part);
    if let Some(next) = start.next(text).filter(|_| end.bytes < text.len()) {
        let mut terms = saved(m);
        next.save(&mut terms[START..]);
        m.retry(&terms, next_occurrence);
    }
    unify_positions(m, start.chars, end.chars).map(Control::from)
}

fn sub_text(m: &mut Machine, form: Form) -> Result<Control> {
    let [whole, before, length, after, part] = std::array::from_fn(|n| m.heap.deref(m.args[n]));
    let expected = if form == Form::Atom { "atom" } else { "string" };
    let spelt = |term| spelling(&m.heap, term)?.ok_or_else(|| Error::expected(expected, term));
    let count = |term| Maybe::<NonNeg>::take(m, term).map(|count| count.value.map(NonNeg::get));
    let whole = spelt(whole)?;
    let (before, mut length, after) = (count(before)?, count(length)?, count(after)?);
    let part = (!part.is_var()).then(|| spelt(part)).transpose()?;
    if let Some(part) = &part {
        length = Some(char_count(&m.heap, part));
    }
    let total = char_count(&m.heap, &whole);
    let known = [before, length, after].into_iter().flatten();
    let Some(slack) = total.checked_sub(known.clone().fold(0, usize::saturating_add)) else {
        return Ok(Control::Fail);
    };
    // The first answer gives all the slack to the last count that is free.
    let start = before.unwrap_or(if length.is_some() && after.is_some() { slack } else { 0 });
    let end = start + length.unwrap_or(if after.is_some() { slack } else { 0 });
    let start = Place::find(m, &whole, total, start);
    let spelt = whole.unmetered(&m.heap);
    if let (Some(part), 2..) = (&part, known.clone().count()) {
        let is_there = spelt[start.bytes..].starts_with(m.text(part));
        m.args[TOTAL] = Term::count(total);
        return Ok((is_there && unify_positions(m, start.chars, end)?).into());
    }
    let end = match end - start.chars {
        short @ ..32 => start.forward(spelt, short),
        _ => Place::find(m, &whole, total, end),
    };
    m.args[0] = held(&mut m.heap, whole);
    (m.args[AS_ATOM], m.args[TOTAL]) = (Term::boolean(form == Form::Atom), Term::count(total));
    if known.count() >= 2 {
        return unify_part(m, start, end);
    }
    start.save(&mut m.args[START..]);
    end.save(&mut m.args[END..]);
    let Some(part) = part else { return next_part(m) };
    m.args[4] = held(&mut m.heap, part);
    // All the answers together read the text once.
    m.heap.meter.charge(total / 8);
    next_occurrence(m)
}

fn code_at(m: &mut Machine, text: &Text, index: usize) -> Option<char> {
    let total = char_count(&m.heap, text);
    let place = Place::find(m, text, total, index.checked_sub(1).filter(|&offset| offset < total)?);
    text.unmetered(&m.heap)[place.bytes..].chars().next()
}

/// Enumerates for `string_code/3`, from the place that follows its arguments.
fn next_code(m: &mut Machine) -> Result<Control> {
    let [index, string, code, ..] = m.args;
    let (text, wanted) = (held_text(&m.heap, string), m.heap.deref(code));
    let from = |place: Place| {
        let fits = |&(_, found): &(usize, char)| wanted.is_var() || wanted == Term::code(found);
        let first = text[place.bytes..].char_indices().find(fits);
        m.heap.meter.charge(first.map_or(text.len() - place.bytes, |(skipped, _)| skipped));
        let (skipped, found) = first?;
        Some((place.past(&text[place.bytes..][..skipped]), found))
    };
    let Some((place, found)) = from(Place::restore(&m.args[3..])) else { return Ok(Control::Fail) };
    if let Some((next, _)) = place.next(text).and_then(from) {
        m.retry(
            &[index, string, code, Term::count(next.chars), Term::count(next.bytes)],
            next_code,
        );
    }
    Ok((m.unify(index, Term::count(place.chars + 1))? && m.unify(code, Term::code(found))?).into())
}

builtins! {
    /// sub_atom(+Atom, ?Before, ?Length, ?After, ?Part) is nondet.
    /// Part is an atom of Length characters inside Atom, with Before characters before it and After
    /// characters after it.
    fn sub_atom(
        m: &mut Machine,
        _atom: Term,
        _before: Term,
        _length: Term,
        _after: Term,
        _part: Term,
    ) -> Result<Control> {
        sub_text(m, Form::Atom)
    }

    /// sub_string(+String, ?Before, ?Length, ?After, ?Part) is nondet.
    /// As sub_atom/5, giving Part as a string.
    fn sub_string(
        m: &mut Machine,
        _string: Term,
        _before: Term,
        _length: Term,
        _after: Term,
        _part: Term,
    ) -> Result<Control> {
        sub_text(m, Form::String)
    }

    /// sub_atom_icasechk(+Text, ?Start, +Part) is semidet.
    /// Part first occurs in Text after Start characters. Its lower-case letters match either case.
    fn sub_atom_icasechk(
        m: &mut Machine,
        text: Atomic,
        start: Maybe<NonNeg>,
        part: Atomic,
    ) -> Result<bool> {
        let (total, first) = (char_count(&m.heap, &text.0), start.value.map_or(0, NonNeg::get));
        if first > total {
            return Ok(false);
        }
        let from = Place::find(m, &text.0, total, first);
        let (text, part) = (&m.text(&text.0)[from.bytes..], m.text(&part.0));
        let fits = |&(wanted, found): &(char, char)| found == wanted || lower(found) == wanted;
        let offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
        let (tries, length) = (if start.value.is_some() { 1 } else { usize::MAX }, part.chars().count());
        let mut found = None;
        for (position, offset) in offsets.take(tries).enumerate() {
            let matched = part.chars().zip(text[offset..].chars()).take_while(fits).count();
            m.heap.meter.spend(1 + matched / 4)?;
            if matched == length {
                found = Some(position);
                break;
            }
        }
        found.map_or(Ok(false), |position| m.unify(start.term, Term::count(first + position)))
    }

    /// string_code(?Index, +Text, ?Code) is nondet.
    /// Code is the character at Index, counting from 1. Fails outside the text.
    fn string_code(
        m: &mut Machine,
        index: Maybe<NonNeg>,
        text: Text,
        code: Term,
    ) -> Result<Control> {
        let Some(index) = index.value else {
            m.args[1] = held(&mut m.heap, text);
            Place::default().save(&mut m.args[3..]);
            return next_code(m);
        };
        let Some(found) = code_at(m, &text, index.get()) else { return Ok(Control::Fail) };
        m.unify(code, Term::code(found)).map(Control::from)
    }

    /// get_string_code(+Index, +Text, -Code) is det.
    /// Code is the character at Index, counting from 1. An Index outside the text is an error.
    fn get_string_code(m: &mut Machine, index: i64, text: Text, code: Term) -> Result<bool> {
        let Some(found) = code_at(m, &text, index.try_into().unwrap_or(0)) else {
            let range = Part::Compound(
                "range",
                vec![1.into(), Term::count(char_count(&m.heap, &text)).into()],
            );
            return Err(Error::formal("domain_error", vec![range, index.into()]));
        };
        m.unify(code, Term::code(found))
    }
}
