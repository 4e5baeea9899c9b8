//! What the text built-ins share: the kinds of text they accept, and making atoms and strings.

use crate::builtins::Argument;
use crate::error::{Error, Result};
use crate::machine::{Machine, Text};
use crate::syntax;
use crate::term::{CharacterCounts, Heap, Tag, Term};

/// The text of a dereferenced atom, string or number.
#[inline]
pub fn spelling(heap: &Heap, term: Term) -> Result<Option<Text>> {
    if let Some(atom) = term.as_atom() {
        return Ok((term != Term::NIL).then_some(Text::Atom(atom)));
    }
    if heap.is_string(term) {
        return Ok(Some(Text::String(term)));
    }
    let Some(number) = heap.as_number(term) else { return Ok(None) };
    heap.afford_spelling(&number)?;
    let mut digits = String::new();
    syntax::format_number(&number, &mut digits);
    Ok(Some(Text::Owned(digits)))
}

/// The length in characters, without counting where it is known.
#[inline]
pub fn char_count(heap: &Heap, text: &Text) -> usize {
    match text {
        Text::Atom(atom) => heap.atoms.char_count(*atom),
        Text::String(term) => match heap.box_parts(*term).1 {
            CharacterCounts([]) if heap.is_ascii_string(*term) => text.unmetered(heap).len(),
            CharacterCounts([]) => text.unmetered(heap).chars().count(),
            counts => counts.total(),
        },
        _ => text.as_str(heap).chars().count(),
    }
}

pub fn into_string(heap: &Heap, text: Text) -> String {
    match text {
        Text::Owned(text) => text,
        _ => text.as_str(heap).to_owned(),
    }
}

/// An atom, a string or a number.
pub struct Atomic(pub Text);

impl Argument for Atomic {
    #[inline]
    fn take(m: &Machine, term: Term) -> Result<Atomic> {
        let expected = if term == Term::NIL { "atom" } else { "atomic" };
        spelling(&m.heap, term)?.map(Atomic).ok_or_else(|| Error::expected(expected, term))
    }
}

/// An atom, a string, a number, or a list of codes or characters.
pub struct AnyText(pub Text);

impl Argument for AnyText {
    #[inline]
    fn take(m: &Machine, term: Term) -> Result<AnyText> {
        spelling(&m.heap, term)?.map_or_else(|| Text::take(m, term), Ok).map(AnyText)
    }
}

/// A list of codes or characters, or a string in its place.
pub struct Listed(pub Text);

impl Argument for Listed {
    fn take(m: &Machine, term: Term) -> Result<Listed> {
        if term.is(Tag::Pair) || term == Term::NIL || m.heap.is_string(term) {
            Text::take(m, term).map(Listed)
        } else {
            Err(Error::expected("list", term))
        }
    }
}

/// The form in which a built-in gives text back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Atom,
    String,
    Codes,
    Chars,
}

impl Form {
    pub fn make(self, heap: &mut Heap, text: &str) -> Result<Term> {
        let listed = matches!(self, Form::Codes | Form::Chars);
        heap.afford(if listed { text.len() * 2 * size_of::<Term>() } else { text.len() })?;
        Ok(match (self, text.as_bytes()) {
            (Form::Atom, &[only]) => heap.character(only.into()),
            (Form::Atom, _) => heap.atom(text),
            (Form::String, _) => heap.string(text),
            (Form::Codes, _) => heap.long_list(text.chars().map(Term::code), Term::NIL)?,
            (Form::Chars, _) => heap.chars(text, Term::NIL),
        })
    }

    /// The same text in this form.
    pub fn convert(self, heap: &mut Heap, text: Text) -> Result<Term> {
        match (self, text) {
            (Form::Atom, Text::Atom(atom)) if atom.is_text() => Ok(atom.into()),
            (Form::String, Text::String(term)) => Ok(term),
            (_, text) => {
                let text = into_string(heap, text);
                self.make(heap, &text)
            }
        }
    }

    /// Binds a variable to the text in this form. Anything else matches if it spells the same.
    pub fn unify(self, m: &mut Machine, term: Term, text: Text) -> Result<bool> {
        let term = m.heap.deref(term);
        if !term.is_var() {
            let given = spelling(&m.heap, term)?.or_else(|| Text::take(m, term).ok());
            return Ok(given.is_some_and(|given| m.text(&given) == m.text(&text)));
        }
        let made = self.convert(&mut m.heap, text)?;
        m.unify(term, made)
    }
}
