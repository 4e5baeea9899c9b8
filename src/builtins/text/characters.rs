//! Classes of characters and their cases. They follow Unicode, whatever the locale.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::builtins::Argument;
use crate::builtins::forms::{Atomic, Form};
use crate::error::{Error, Result};
use crate::machine::{Control, Machine, Text};
use crate::syntax;
use crate::term::{Functor, Heap, Term, atoms};

/// The one-character lower case.
pub(super) fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

/// The one-character upper case: `ß` stays as it is.
fn upper(character: char) -> char {
    let mut forms = character.to_uppercase();
    if forms.len() == 1 { forms.next().unwrap_or(character) } else { character }
}

fn is_decimal(c: char) -> bool {
    c.is_numeric() && c.general_category() == GeneralCategory::DecimalNumber
}

/// Unicode gives each script's digits as a run from zero to nine.
fn decimal_weight(c: char) -> Option<u32> {
    let run = ('\0'..=c).rev().take_while(|&earlier| is_decimal(earlier)).count();
    Some((run as u32).checked_sub(1)? % 10)
}

fn is_alpha(c: char) -> bool {
    c.is_alphabetic() || !c.is_ascii() && is_decimal(c)
}

fn is_alnum(c: char) -> bool {
    c.is_ascii_digit() || is_alpha(c)
}

/// No-break spaces are not: their purpose is not to separate.
fn is_space(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}')
}

fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')
}

fn is_printable(c: char) -> bool {
    !is_control(c) && (c.is_ascii() || c.general_category() != GeneralCategory::Unassigned)
}

fn is_visible(c: char) -> bool {
    is_printable(c) && !is_space(c)
}

fn translate(c: char, from: &str, to: &str) -> Option<char> {
    to.chars().nth(from.find(c)?)
}

#[derive(Clone, Copy)]
enum Class {
    EndOfFile,
    Plain(fn(char) -> bool),
    /// The weight of a digit, and the digit of a weight if there is only one.
    Weight(fn(char) -> Option<u32>, Option<fn(u32) -> Option<char>>),
    /// The character that belongs to this one, and the way back.
    Partner(fn(char) -> Option<char>, fn(char) -> Option<char>),
    /// The first is the conversion of its argument; the second finds an argument that it fits.
    Converted(fn(char) -> char, fn(char) -> char),
}

const CLASSES: &[(&str, Class)] = &[
    ("alnum", Class::Plain(is_alnum)),
    ("alpha", Class::Plain(is_alpha)),
    ("csym", Class::Plain(|c| c == '_' || is_alnum(c))),
    ("csymf", Class::Plain(|c| c == '_' || is_alpha(c))),
    ("prolog_var_start", Class::Plain(syntax::starts_variable)),
    ("prolog_atom_start", Class::Plain(syntax::starts_atom)),
    ("prolog_identifier_continue", Class::Plain(syntax::is_name_char)),
    ("prolog_symbol", Class::Plain(syntax::is_symbol_char)),
    ("decimal", Class::Plain(is_decimal)),
    ("decimal", Class::Weight(decimal_weight, None)),
    ("ascii", Class::Plain(|c| c.is_ascii())),
    ("white", Class::Plain(|c| matches!(c, ' ' | '\t'))),
    ("cntrl", Class::Plain(is_control)),
    ("digit", Class::Plain(|c| c.is_ascii_digit())),
    ("space", Class::Plain(is_space)),
    ("print", Class::Plain(is_printable)),
    ("graph", Class::Plain(is_visible)),
    ("lower", Class::Plain(char::is_lowercase)),
    ("upper", Class::Plain(char::is_uppercase)),
    ("punct", Class::Plain(|c| !is_alnum(c) && is_visible(c))),
    ("end_of_file", Class::EndOfFile),
    ("end_of_line", Class::Plain(|c| matches!(c, '\n'..='\r'))),
    ("newline", Class::Plain(|c| c == '\n')),
    ("period", Class::Plain(|c| matches!(c, '.' | '!' | '?'))),
    ("quote", Class::Plain(|c| matches!(c, '"' | '\'' | '`'))),
    ("lower", Class::Partner(upper_of_lower, lower_of_upper)),
    ("upper", Class::Partner(lower_of_upper, upper_of_lower)),
    ("to_lower", Class::Converted(lower, upper)),
    ("to_upper", Class::Converted(upper, lower)),
    ("paren", Class::Partner(|c| translate(c, "([{", ")]}"), |c| translate(c, ")]}", "([{"))),
    ("digit", Class::Weight(|c| c.to_digit(10), Some(|weight| char::from_digit(weight, 10)))),
    ("xdigit", Class::Weight(|c| c.to_digit(16), Some(|weight| char::from_digit(weight, 16)))),
];

/// A number that tells most names of classes apart.
const fn sketch(name: &str) -> u8 {
    match name.as_bytes() {
        [first, .., last] => first.wrapping_mul(7) ^ last.wrapping_add(name.len() as u8),
        _ => 0,
    }
}

/// For each sketch, where in `CLASSES` to start looking.
const FIRST_ALIKE: [u8; 256] = {
    let (mut first, mut n) = ([0; 256], CLASSES.len());
    while n > 0 {
        n -= 1;
        first[sketch(CLASSES[n].0) as usize] = n as u8;
    }
    first
};

fn upper_of_lower(c: char) -> Option<char> {
    c.is_lowercase().then(|| upper(c))
}

fn lower_of_upper(c: char) -> Option<char> {
    c.is_uppercase().then(|| lower(c))
}

/// What a class says about a character that is in it.
enum Parameter {
    None,
    Weight(u32),
    Character(char),
}

impl Class {
    fn arity(self) -> usize {
        usize::from(!matches!(self, Class::EndOfFile | Class::Plain(_)))
    }

    /// The class that a dereferenced term names, and its dereferenced argument or `[]`.
    fn named(heap: &Heap, term: Term) -> Result<(Class, Term)> {
        let found = heap.functor(term).and_then(|functor| {
            let wanted = heap.text(functor.name());
            let first = FIRST_ALIKE[usize::from(sketch(wanted))];
            let is_it = |(name, class): &&(&str, Class)| {
                class.arity() == functor.arity() && *name == wanted
            };
            CLASSES[first.into()..].iter().find(is_it)
        });
        let &(_, class) = found.ok_or_else(|| Error::expected("char_type", term))?;
        Ok((class, if class.arity() == 0 { Term::NIL } else { heap.arg(term, 0) }))
    }

    fn parameter(self, Character(character): Character) -> Option<Parameter> {
        match (self, character) {
            (Class::EndOfFile, None) => Some(Parameter::None),
            (Class::EndOfFile, _) | (_, None) => None,
            (Class::Plain(holds), Some(c)) => holds(c).then_some(Parameter::None),
            (Class::Weight(weight, _), Some(c)) => weight(c).map(Parameter::Weight),
            (Class::Partner(partner, _), Some(c)) => partner(c).map(Parameter::Character),
            (Class::Converted(_, source), Some(c)) => Some(Parameter::Character(source(c))),
        }
    }
}

/// A character in any notation; none for the end of a file.
#[derive(Clone, Copy, PartialEq)]
struct Character(Option<char>);

impl Argument for Character {
    fn take(m: &Machine, term: Term) -> Result<Character> {
        if term == Term::small(-1) || term == atoms::END_OF_FILE.into() {
            return Ok(Character(None));
        }
        let found = match term.as_small() {
            Some(code) => code.try_into().ok().and_then(char::from_u32),
            None => Text::take(m, term).ok().and_then(|text| m.text(&text).parse().ok()),
        };
        found.map(|c| Character(Some(c))).ok_or_else(|| Error::expected("character", term))
    }
}

impl Character {
    fn term(self, heap: &mut Heap, as_code: bool) -> Term {
        match (self.0, as_code) {
            (Some(c), true) => Term::code(c),
            (Some(c), false) => heap.character(c),
            (None, true) => Term::small(-1),
            (None, false) => atoms::END_OF_FILE.into(),
        }
    }

    fn unify(self, m: &mut Machine, term: Term, as_code: bool) -> Result<bool> {
        let term = m.heap.deref(term);
        if !term.is_var() {
            return Ok(Character::take(m, term)? == self);
        }
        let made = self.term(&mut m.heap, as_code);
        m.unify(term, made)
    }
}

impl Parameter {
    fn unify(self, m: &mut Machine, term: Term, as_code: bool) -> Result<bool> {
        match self {
            Parameter::None => Ok(true),
            Parameter::Weight(weight) => m.unify(term, Term::small(weight.into())),
            Parameter::Character(c) => Character(Some(c)).unify(m, term, as_code),
        }
    }
}

fn every_class(
    m: &mut Machine,
    character: Character,
    wanted: Term,
    as_code: bool,
) -> Result<Control> {
    let mut classes = Vec::new();
    for (name, class) in CLASSES {
        let Some(parameter) = class.parameter(character) else { continue };
        let name = m.heap.atoms.intern(name);
        let term =
            if class.arity() == 0 { name.into() } else { m.heap.skeleton(Functor::new(name, 1)) };
        parameter.unify(m, m.heap.args(term).first().copied().unwrap_or(Term::NIL), as_code)?;
        classes.push(term);
    }
    m.answers(wanted, &classes)
}

/// Its terms are the character, the class, whether codes are wanted, and the first code to try.
fn next_member(m: &mut Machine) -> Result<Control> {
    let [character, named, as_code, from, ..] = m.args;
    let (class, argument) = Class::named(&m.heap, m.heap.deref(named))?;
    let mut candidates = (from.small_value() as u32..=char::MAX.into()).filter_map(char::from_u32);
    let member = candidates.find_map(|c| Some(c).zip(class.parameter(Character(Some(c)))));
    let Some((found, parameter)) = member else { return Ok(Control::Fail) };
    m.retry(&[character, named, as_code, Term::count(found as usize + 1)], next_member);
    let as_code = as_code == Term::TRUE;
    Ok((Character(Some(found)).unify(m, character, as_code)?
        && parameter.unify(m, argument, as_code)?)
    .into())
}

fn classify(m: &mut Machine, character: Term, named: Term, as_code: bool) -> Result<Control> {
    if named.is_var() {
        let character = Character::take(m, character)?;
        return every_class(m, character, named, as_code);
    }
    let (class, argument) = Class::named(&m.heap, named)?;
    let only = match class {
        Class::Converted(convert, _) if !argument.is_var() => {
            Character::take(m, argument)?.0.map(convert)
        }
        _ if !character.is_var() => {
            let parameter = class.parameter(Character::take(m, character)?);
            return parameter
                .map_or(Ok(false), |found| found.unify(m, argument, as_code))
                .map(Control::from);
        }
        Class::EndOfFile => return Character(None).unify(m, character, as_code).map(Control::from),
        Class::Partner(_, back) if !argument.is_var() => {
            Character::take(m, argument)?.0.and_then(back)
        }
        Class::Weight(_, Some(digit)) if !argument.is_var() => {
            argument.as_small().and_then(|weight| digit(weight.try_into().ok()?))
        }
        _ => {
            (m.args[2], m.args[3]) = (Term::boolean(as_code), Term::count(0));
            return next_member(m);
        }
    };
    Ok((only.is_some() && Character(only).unify(m, character, as_code)?).into())
}

fn change_case(
    m: &mut Machine,
    text: &Atomic,
    change: fn(char) -> char,
    form: Form,
    changed: Term,
) -> Result<bool> {
    let text = m.text(&text.0).chars().map(change).collect();
    form.unify(m, changed, Text::Owned(text))
}

builtins! {
    /// char_type(?Char, ?Type) is nondet.
    /// Char has Type: alnum, alpha, csym, csymf, ascii, white, space, cntrl, print, graph, punct,
    /// digit, digit(Weight), xdigit(Weight), decimal, decimal(Weight), upper, upper(Lower), lower,
    /// lower(Upper), to_lower(Any), to_upper(Any), paren(Closing), period, quote, newline,
    /// end_of_line, end_of_file, prolog_var_start, prolog_atom_start, prolog_identifier_continue
    /// or prolog_symbol.
    fn char_type(m: &mut Machine, character: Term, class: Term) -> Result<Control> {
        classify(m, character, class, false)
    }

    /// code_type(?Code, ?Type) is nondet.
    /// As char_type/2, giving characters as codes.
    fn code_type(m: &mut Machine, code: Term, class: Term) -> Result<Control> {
        classify(m, code, class, true)
    }

    /// upcase_atom(+Text, -Atom) is det.
    /// Atom is Text in upper case.
    fn upcase_atom(m: &mut Machine, text: Atomic, atom: Term) -> Result<bool> {
        change_case(m, &text, upper, Form::Atom, atom)
    }

    /// downcase_atom(+Text, -Atom) is det.
    /// Atom is Text in lower case.
    fn downcase_atom(m: &mut Machine, text: Atomic, atom: Term) -> Result<bool> {
        change_case(m, &text, lower, Form::Atom, atom)
    }

    /// string_upper(+Text, -String) is det.
    /// String is Text in upper case.
    fn string_upper(m: &mut Machine, text: Atomic, string: Term) -> Result<bool> {
        change_case(m, &text, upper, Form::String, string)
    }

    /// string_lower(+Text, -String) is det.
    /// String is Text in lower case.
    fn string_lower(m: &mut Machine, text: Atomic, string: Term) -> Result<bool> {
        change_case(m, &text, lower, Form::String, string)
    }
}
