//! Joining texts, and splitting them at separators.

use std::ops::Range;

use crate::builtins::Argument;
use crate::builtins::forms::{AnyText, Atomic, Form, into_string, spelling};
use crate::builtins::io::capture::send;
use crate::error::{Error, Result};
use crate::machine::{Control, Machine, Text};
use crate::syntax;
use crate::term::{Heap, ListEnd, Tag, Term};

fn join_two(m: &mut Machine, front: &Text, back: &Text, whole: Term, form: Form) -> Result<bool> {
    let (front, back) = (m.text(front), m.text(back));
    m.heap.afford(front.len() + back.len())?;
    form.unify(m, whole, Text::Owned([front, back].concat()))
}

/// Any two of the parts give the third; the whole alone gives every way to split it.
fn concatenate(
    m: &mut Machine,
    form: Form,
    take: fn(&Machine, Term) -> Result<Text>,
) -> Result<Control> {
    let [front, back, whole] = [0, 1, 2].map(|n| m.heap.deref(m.args[n]));
    let known = |term: Term| (!term.is_var()).then(|| take(m, term)).transpose();
    let (wanted, rest) = match (known(front)?, known(back)?, known(whole)?) {
        (Some(first), Some(second), _) => {
            return join_two(m, &first, &second, whole, form).map(Control::from);
        }
        (_, _, None) => return Err(Error::instantiation()),
        (Some(first), _, Some(all)) => {
            (back, m.text(&all).strip_prefix(m.text(&first)).map(str::to_owned))
        }
        (_, Some(second), Some(all)) => {
            (front, m.text(&all).strip_suffix(m.text(&second)).map(str::to_owned))
        }
        (None, None, Some(all)) if front == back => {
            let halves = m.text(&all).split_at_checked(m.text(&all).len() / 2);
            (
                front,
                halves.filter(|(first, second)| first == second).map(|(half, _)| half.to_owned()),
            )
        }
        (None, None, Some(all)) => {
            m.args[2] = Form::String.convert(&mut m.heap, all)?;
            (m.args[3], m.args[4]) = (Term::count(0), Term::count(form as usize));
            return next_split(m);
        }
    };
    rest.map_or(Ok(false), |rest| form.unify(m, wanted, Text::Owned(rest))).map(Control::from)
}

/// Its terms are the two parts, the whole as a string, the byte offset to split at, and the form.
fn next_split(m: &mut Machine) -> Result<Control> {
    let [front, back, whole, offset, form, ..] = m.args;
    let offset = offset.small_value() as usize;
    let text = into_string(&m.heap, Text::String(whole));
    let (first, second) = text.split_at(offset);
    if let Some(next) = second.chars().next() {
        m.retry(&[front, back, whole, Term::count(offset + next.len_utf8()), form], next_split);
    }
    let form = [Form::Atom, Form::String, Form::Codes, Form::Chars][form.small_value() as usize];
    let (first, second) = (form.make(&mut m.heap, first)?, form.make(&mut m.heap, second)?);
    Ok((m.unify(front, first)? && m.unify(back, second)?).into())
}

fn atomic(m: &Machine, term: Term) -> Result<Text> {
    Atomic::take(m, term).map(|atomic| atomic.0)
}

/// The elements with the separator between them; none if the list is not bound enough.
fn join(heap: &Heap, list: Term, separator: &str) -> Result<Option<String>> {
    let (length, end) = heap.skip_list(list);
    let (mut joined, mut rest) = (String::new(), list);
    for position in 0..length {
        let element = heap.arg(rest, 0);
        rest = heap.arg(rest, 1);
        if position > 0 {
            joined.push_str(separator);
        }
        if let Some(number) = heap.as_number(element) {
            heap.afford_spelling(&number)?;
            syntax::format_number(&number, &mut joined);
        } else if let Some(text) = spelling(heap, element)? {
            joined.push_str(text.as_str(heap));
        } else if element.is_var() {
            return Ok(None);
        } else {
            return Err(Error::type_error("text", element));
        }
        heap.afford(joined.len())?;
        heap.meter.spend(1)?;
    }
    match end {
        ListEnd::Nil => Ok(Some(joined)),
        ListEnd::Partial(_) => Ok(None),
        ListEnd::Other(rest) | ListEnd::Cycle(rest) => Err(Error::type_error("list", rest)),
    }
}

fn join_or_split(
    m: &mut Machine,
    list: Term,
    separator: Option<Term>,
    whole: Term,
    form: Form,
) -> Result<bool> {
    let spelt = |term| spelling(&m.heap, term)?.ok_or_else(|| Error::expected("text", term));
    let separator = separator.map(spelt).transpose()?;
    if let Some(joined) = join(&m.heap, list, separator.as_ref().map_or("", |text| m.text(text)))? {
        let made = form.make(&mut m.heap, &joined)?;
        return m.unify(whole, made);
    }
    let separator = into_string(&m.heap, separator.ok_or_else(Error::instantiation)?);
    let text = into_string(&m.heap, atomic(m, whole)?);
    if separator.is_empty() {
        return Err(Error::domain("non_empty_atom", ""));
    }
    unify_pieces(m, list, Form::Atom, text.split(&separator))
}

fn unify_pieces<'a>(
    m: &mut Machine,
    list: Term,
    form: Form,
    pieces: impl Iterator<Item = &'a str>,
) -> Result<bool> {
    let mut made = Vec::new();
    for piece in pieces {
        made.push(form.make(&mut m.heap, piece)?);
        m.heap.afford(made.len() * 2 * size_of::<Term>())?;
        m.heap.meter.spend(1)?;
    }
    let made = m.heap.list(&made);
    m.unify(list, made)
}

/// Whether a character is in a sorted set.
fn is_in(set: &[char]) -> impl Fn(char) -> bool + Copy {
    move |it| if set.len() <= 8 { set.contains(&it) } else { set.binary_search(&it).is_ok() }
}

/// The byte range of the field that starts at `start`, and where the next one starts.
fn field(
    text: &str,
    mut start: usize,
    separators: &[char],
    pad: &[char],
) -> (Range<usize>, Option<usize>) {
    let (separators, pad) = (is_in(separators), is_in(pad));
    let past_pad = |from: usize| text.len() - text[from..].trim_start_matches(pad).len();
    if !text[start..].starts_with(separators) {
        start = past_pad(start);
    }
    let Some((length, separator)) = text[start..].match_indices(separators).next() else {
        return (start..text.len(), None);
    };
    // A separator that is also padding swallows the padding after it, so a run counts as one.
    let end = start + length;
    (
        start..end,
        Some(if separator.starts_with(pad) { past_pad(end) } else { end + separator.len() }),
    )
}

builtins! {
    /// atom_concat(?Front, ?Back, ?Whole) is nondet.
    /// The atom Whole is Front followed by Back. Given Whole alone, gives every way to split it.
    fn atom_concat(m: &mut Machine, _front: Term, _back: Term, _whole: Term) -> Result<Control> {
        concatenate(m, Form::Atom, atomic)
    }

    /// string_concat(?Front, ?Back, ?Whole) is nondet.
    /// The string Whole is Front followed by Back. Given Whole alone, gives every way to split it.
    fn string_concat(m: &mut Machine, _front: Term, _back: Term, _whole: Term) -> Result<Control> {
        concatenate(m, Form::String, atomic)
    }

    /// text_concat(?Front, ?Back, ?Whole) is nondet.
    /// As atom_concat/3 for any text. Results are strings or lists if an argument is one.
    fn text_concat(m: &mut Machine, front: Term, back: Term, whole: Term) -> Result<Control> {
        let parts = [front, back, whole];
        let form = match parts.into_iter().find(|part| part.is(Tag::Pair)) {
            _ if parts.iter().any(|&part| m.heap.is_string(part)) => Form::String,
            Some(list) if m.heap.arg(list, 0).is(Tag::Int) => Form::Codes,
            Some(_) => Form::Chars,
            None => Form::Atom,
        };
        concatenate(m, form, |m, term| AnyText::take(m, term).map(|any| any.0))
    }

    /// atomic_concat(+Front, +Back, -Atom) is det.
    /// Atom is the text of Front followed by that of Back.
    fn atomic_concat(m: &mut Machine, front: Atomic, back: Atomic, atom: Term) -> Result<bool> {
        join_two(m, &front.0, &back.0, atom, Form::Atom)
    }

    /// atomic_list_concat(+List, -Atom) is det.
    /// Atom is the atoms, strings and numbers of List, one after another.
    fn atomic_list_concat(m: &mut Machine, list: Term, atom: Term) -> Result<bool> {
        join_or_split(m, list, None, atom, Form::Atom)
    }

    /// atomic_list_concat(?List, +Separator, ?Atom) is semidet.
    /// Atom is the elements of List with Separator between them. If List is not fully bound, Atom
    /// is split at each Separator, into atoms.
    fn atomic_list_join(m: &mut Machine, list: Term, separator: Term, atom: Term) -> Result<bool> {
        join_or_split(m, list, Some(separator), atom, Form::Atom)
    }

    /// atomics_to_string(+List, -String) is det.
    /// String is the atoms, strings and numbers of List, one after another.
    fn atomics_to_string(m: &mut Machine, list: Term, string: Term) -> Result<bool> {
        join_or_split(m, list, None, string, Form::String)
    }

    /// atomics_to_string(+List, +Separator, -String) is det.
    /// String is the elements of List with Separator between them.
    fn atomics_joined(m: &mut Machine, list: Term, separator: Term, string: Term) -> Result<bool> {
        join_or_split(m, list, Some(separator), string, Form::String)
    }

    /// split_string(+Text, +Separators, +Pad, -Strings) is det.
    /// Splits Text at each character of Separators, and strips the characters of Pad from both ends
    /// of each piece. A run of characters that are in both counts as one separator.
    fn split_string(
        m: &mut Machine,
        text: Text,
        separators: Text,
        pad: Text,
        strings: Term,
    ) -> Result<bool> {
        let [separators, pad] = [separators, pad].map(|set| {
            let mut set: Vec<char> = m.text(&set).chars().collect();
            m.heap.meter.charge(set.len());
            set.sort_unstable();
            set.dedup();
            set
        });
        m.heap.meter.charge(m.text(&text).len());
        let text = m.text(&text).trim_matches(is_in(&pad)).to_owned();
        let mut start = Some(0);
        let fields = std::iter::from_fn(|| {
            let range;
            (range, start) = field(&text, start?, &separators, &pad);
            Some(text[range].trim_end_matches(is_in(&pad)))
        });
        unify_pieces(m, strings, Form::String, fields)
    }

    /// normalize_space(+Sink, +Text) is det.
    /// Writes Text with its ends trimmed and each run of white space as one space. Sink is a stream,
    /// atom(A), string(S), codes(Codes) or chars(Chars).
    fn normalize_space(m: &mut Machine, sink: Term, text: Atomic) -> Result<bool> {
        let words = m.text(&text.0).split_whitespace().collect::<Vec<_>>().join(" ");
        send(m, sink, &words)
    }
}
