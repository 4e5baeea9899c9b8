//! Converting between atoms, strings, numbers and lists of characters or codes.

use crate::builtins::forms::{AnyText, Atomic, Form, Listed, char_count, spelling};
use crate::builtins::terms::arithmetic::unify_number;
use crate::builtins::{Argument, Maybe};
use crate::error::{Error, Result};
use crate::machine::{Machine, Text};
use crate::stream::Encoding;
use crate::syntax::parse_number;
use crate::term::{Number, Tag, Term};

/// Unifies `list` with the text as codes or characters. A complete list may hold either.
fn unify_listed(m: &mut Machine, list: Term, form: Form, text: Text) -> Result<bool> {
    if !list.is_var() {
        match Listed::take(m, list) {
            Ok(given) => return Ok(m.text(&given.0) == m.text(&text)),
            Err(error) if !list.is(Tag::Pair) => return Err(error),
            Err(_) => {}
        }
    }
    let made = form.convert(&mut m.heap, text)?;
    m.unify(list, made)
}

fn atom_listed(m: &mut Machine, atom: Term, list: Term, form: Form) -> Result<bool> {
    if atom.is_var() {
        let Listed(text) = Listed::take(m, list)?;
        return Form::Atom.unify(m, atom, text);
    }
    let text = spelling(&m.heap, atom)?.ok_or_else(|| Error::type_error("atom", atom))?;
    unify_listed(m, list, form, text)
}

fn string_listed(m: &mut Machine, string: Term, list: Term, form: Form) -> Result<bool> {
    if string.is_var() {
        let Listed(text) = Listed::take(m, list)?;
        return Form::String.unify(m, string, text);
    }
    let AnyText(text) = AnyText::take(m, string)?;
    unify_listed(m, list, form, text)
}

/// Gives a bound `number` as text if `text` is not complete, and otherwise hands the text to `parse`.
fn number_text(
    m: &mut Machine,
    number: Term,
    text: Term,
    form: Form,
    parse: fn(&str) -> Result<Option<Number>>,
) -> Result<bool> {
    if !number.is_var() && !m.heap.is_number(number) {
        return Err(Error::type_error("number", number));
    }
    if !number.is_var() && !m.heap.is_ground(text) {
        let Atomic(digits) = Atomic::take(m, number)?;
        let made = form.convert(&mut m.heap, digits)?;
        return m.unify(text, made);
    }
    let Listed(text) = Listed::take(m, text)?;
    m.heap.meter.afford_numeral(m.text(&text))?;
    parse(m.text(&text))?.map_or(Ok(false), |value| unify_number(m, number, value))
}

fn parse_strictly(text: &str) -> Result<Option<Number>> {
    let illegal = || Error::formal("syntax_error", vec!["illegal_number".into()]);
    parse_number(text.trim_start()).map(Some).ok_or_else(illegal)
}

fn length_of(m: &mut Machine, text: &Text, length: Term) -> Result<bool> {
    if !length.is_var() && !m.heap.is_integer(length) {
        return Err(Error::type_error("integer", length));
    }
    m.exec.unify(length, Term::count(char_count(&m.exec.heap, text)))
}

builtins! {
    /// atom_codes(?Atom, ?Codes) is semidet.
    /// Codes lists the character codes of Atom. Given Codes, the result is an atom even if it
    /// looks like a number.
    fn atom_codes(m: &mut Machine, atom: Term, codes: Term) -> Result<bool> {
        atom_listed(m, atom, codes, Form::Codes)
    }

    /// atom_chars(?Atom, ?Chars) is semidet.
    /// Chars lists the characters of Atom, each an atom of length one.
    fn atom_chars(m: &mut Machine, atom: Term, chars: Term) -> Result<bool> {
        atom_listed(m, atom, chars, Form::Chars)
    }

    /// string_codes(?String, ?Codes) is semidet.
    /// Codes lists the character codes of String.
    fn string_codes(m: &mut Machine, string: Term, codes: Term) -> Result<bool> {
        string_listed(m, string, codes, Form::Codes)
    }

    /// string_chars(?String, ?Chars) is semidet.
    /// Chars lists the characters of String, each an atom of length one.
    fn string_chars(m: &mut Machine, string: Term, chars: Term) -> Result<bool> {
        string_listed(m, string, chars, Form::Chars)
    }

    /// char_code(?Char, ?Code) is semidet.
    /// Code is the Unicode number of the one-character atom Char.
    fn char_code(m: &mut Machine, character: Term, code: Maybe<i64>) -> Result<bool> {
        if !character.is_var() {
            let only = m.heap.as_name(character).and_then(|name| name.parse::<char>().ok());
            return m.unify(
                code.term,
                Term::code(only.ok_or_else(|| Error::type_error("character", character))?),
            );
        }
        let coded = code.value.and_then(|code| char::from_u32(code.try_into().ok()?));
        let found =
            m.heap.character(coded.ok_or_else(|| Error::expected("character_code", code.term))?);
        m.unify(character, found)
    }

    /// atom_length(+Text, -Length) is det.
    /// Text, which may also be a string or a number, has Length characters.
    /// With the flag iso, a number or a list is a type error.
    fn atom_length(m: &mut Machine, text: Term, length: Term) -> Result<bool> {
        if m.env.arith.flags.iso && !(text.as_atom().is_some() || m.heap.is_string(text)) {
            return Err(Error::expected("atom", text));
        }
        length_of(m, &AnyText::take(m, text)?.0, length)
    }

    /// string_length(+Text, -Length) is det.
    /// Text, which may also be an atom or a number, has Length characters.
    fn string_length(m: &mut Machine, text: AnyText, length: Term) -> Result<bool> {
        length_of(m, &text.0, length)
    }

    /// number_codes(?Number, ?Codes) is semidet.
    /// Codes spells Number, and may start with white space. Other text is a syntax error.
    fn number_codes(m: &mut Machine, number: Term, codes: Term) -> Result<bool> {
        number_text(m, number, codes, Form::Codes, parse_strictly)
    }

    /// number_chars(?Number, ?Chars) is semidet.
    /// Chars spells Number, and may start with white space. Other text is a syntax error.
    fn number_chars(m: &mut Machine, number: Term, chars: Term) -> Result<bool> {
        number_text(m, number, chars, Form::Chars, parse_strictly)
    }

    /// number_string(?Number, ?String) is semidet.
    /// String spells Number. Fails on any other string, even one with white space around a number.
    fn number_string(m: &mut Machine, number: Term, string: Term) -> Result<bool> {
        number_text(m, number, string, Form::String, |text| Ok(parse_number(text)))
    }

    /// atom_number(?Atom, ?Number) is semidet.
    /// Atom spells Number. Fails on an atom that is not a number.
    fn atom_number(m: &mut Machine, atom: Term, number: Term) -> Result<bool> {
        if let Some(text) = m.heap.as_name(atom).or_else(|| m.heap.as_string(atom)) {
            m.heap.meter.afford_numeral(text)?;
            return parse_number(text).map_or(Ok(false), |value| unify_number(m, number, value));
        }
        if !atom.is_var() {
            return Err(Error::type_error("atom", atom));
        }
        if !m.heap.is_number(number) {
            return Err(Error::expected("number", number));
        }
        let Atomic(digits) = Atomic::take(m, number)?;
        Form::Atom.unify(m, atom, digits)
    }

    /// name(?Atomic, ?Codes) is semidet.
    /// Codes spells Atomic. Given Codes, the result is a number if it looks like one, else an atom.
    fn name(m: &mut Machine, atomic: Term, codes: Term) -> Result<bool> {
        if !atomic.is_var() && (!m.heap.is_number(atomic) || !m.heap.is_ground(codes)) {
            let text =
                spelling(&m.heap, atomic)?.ok_or_else(|| Error::type_error("atomic", atomic))?;
            return unify_listed(m, codes, Form::Codes, text);
        }
        let Listed(text) = Listed::take(m, codes)?;
        m.heap.meter.afford_numeral(m.text(&text))?;
        match parse_number(m.text(&text)) {
            Some(value) => unify_number(m, atomic, value),
            None => Form::Atom.unify(m, atomic, text),
        }
    }

    /// atom_string(?Atom, ?String) is semidet.
    /// Atom and String have the same characters. The one that is given may be any text.
    fn atom_string(m: &mut Machine, atom: Term, string: Term) -> Result<bool> {
        let (given, expected, wanted, form) = if atom.is_var() {
            (string, "string", atom, Form::Atom)
        } else {
            (atom, "atom", string, Form::String)
        };
        if given.is(Tag::Struct) {
            return Err(Error::type_error(expected, given));
        }
        let AnyText(text) = AnyText::take(m, given)?;
        form.unify(m, wanted, text)
    }

    /// text_to_string(+Text, -String) is det.
    /// String has the characters of an atom, a string, or a list of codes or characters.
    fn text_to_string(m: &mut Machine, text: Text, string: Term) -> Result<bool> {
        Form::String.unify(m, string, text)
    }

    /// collation_key(+Text, -Key) is det.
    /// Key sorts as Text does. Text is ordered by character code, whatever the locale.
    fn collation_key(m: &mut Machine, text: Atomic, key: Term) -> Result<bool> {
        Form::String.unify(m, key, text.0)
    }

    /// string_bytes(?String, ?Bytes, +Encoding) is semidet.
    /// Bytes lists the bytes of String in an encoding such as utf8.
    fn string_bytes(
        m: &mut Machine,
        string: Term,
        bytes: Term,
        encoding: crate::term::Atom,
    ) -> Result<bool> {
        let named = Encoding::named(m.heap.text(encoding));
        let encoding = named.ok_or_else(|| Error::domain("encoding", encoding))?;
        let unfit = || Error::representation("encoding");
        if string.is_var() {
            let Listed(listed) = Listed::take(m, bytes)?;
            let raw: Vec<u8> = m
                .text(&listed)
                .chars()
                .map(u8::try_from)
                .collect::<Result<_, _>>()
                .map_err(|_| unfit())?;
            if matches!(encoding, Encoding::Utf16Be | Encoding::Utf16Le) && raw.len() % 2 == 1 {
                return Err(Error::formal("syntax_error", vec!["incomplete_multibyte_sequence".into()]));
            }
            return Form::String.unify(m, string, Text::Owned(encoding.decode(&raw)));
        }
        let (AnyText(text), mut raw) = (AnyText::take(m, string)?, Vec::new());
        if !encoding.encode(m.text(&text), &mut raw) {
            return Err(unfit());
        }
        m.heap.reserve(2 * raw.len())?;
        let list =
            m.heap.list_onto(raw.into_iter().map(|byte| Term::small(byte.into())), Term::NIL);
        m.unify(bytes, list)
    }
}
