//! Reads a format text and carries out its directives, until one needs Prolog to run.

use std::fmt::Write;

use dashu_int::IBig;

use super::columns::Columns;
use super::{UserDirectives, numbers};
use crate::builtins::flags;
use crate::builtins::io::{locales, strict_text};
use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::stream::StreamId;
use crate::syntax::{self, WriteOptions};
use crate::term::{Functor, Number, Term, atoms};

/// Exact digits cost this many bytes each while they are worked out.
const BYTES_PER_DIGIT: usize = 64;

/// `~`, an optional number, an optional colon, and a letter.
#[derive(Clone, Copy)]
struct Directive {
    number: Option<usize>,
    has_colon: bool,
    letter: char,
}

pub struct Formatter<'a> {
    pub rest: &'a str,
    /// A proper list of the arguments not yet used.
    pub arguments: Term,
    pub output: Columns,
}

fn misuse(message: &'static str) -> Error {
    Error::formal("format", vec![message.into()])
}

fn wrong_type(letter: char, argument: Term) -> Error {
    Error::formal("format_argument_type", vec![letter.to_string().into(), argument.into()])
}

fn character_with(code: usize) -> Option<char> {
    char::from_u32(code.try_into().ok()?)
}

fn has_portray(m: &mut Machine) -> bool {
    let portray = Functor::new(m.heap.atoms.intern_static("portray"), 1);
    m.program.db.resolve(atoms::USER, portray).is_some_and(|id| m.program.db[id].clause_count() > 0)
}

impl Formatter<'_> {
    /// Runs to the end, or returns a goal whose output belongs at this point.
    /// `target` is the stream or the sink that the text is for.
    pub fn run(&mut self, m: &mut Machine, target: Term) -> Result<Option<Term>> {
        while let Some(tilde) = self.rest.bytes().position(|byte| byte == b'~') {
            self.output.push_literal(&self.rest[..tilde]);
            self.rest = &self.rest[tilde + 1..];
            let directive = self.directive(m)?;
            if let Some(goal) = self.goal_for(m, directive)? {
                return Ok(Some(goal));
            }
            let start = self.output.text.len();
            self.carry_out(m, directive)?;
            if directive.has_colon && matches!(directive.letter, 'd' | 'f') {
                self.localise(m, m.text_output(target).ok(), start)?;
            }
            m.heap.afford(self.output.text.len())?;
        }
        self.output.text.push_str(self.rest);
        match m.heap.as_pair(self.arguments) {
            Some(_) => Err(misuse("too many arguments")),
            None => Ok(None),
        }
    }

    /// Rewrites the number that starts at `start` in the output as the stream's locale has it.
    fn localise(&mut self, m: &Machine, stream: Option<StreamId>, start: usize) -> Result<()> {
        let Some(locale) = locales::locale_for(m, stream) else { return Ok(()) };
        let plain = self.output.text.split_off(start);
        locale.write(m, &plain, &mut self.output.text)
    }

    fn next_character(&mut self) -> Result<char> {
        let mut characters = self.rest.chars();
        let next = characters.next().ok_or_else(|| {
            Error::existence("format_character", "\0")
                .with_message("the format ends inside a directive")
        })?;
        self.rest = characters.as_str();
        Ok(next)
    }

    fn argument(&mut self, m: &Machine) -> Result<Term> {
        let pair = m.heap.as_pair(self.arguments);
        let (first, rest) = pair.ok_or_else(|| misuse("not enough arguments"))?;
        self.arguments = rest;
        Ok(m.heap.deref(first))
    }

    fn directive(&mut self, m: &Machine) -> Result<Directive> {
        let mut letter = self.next_character()?;
        let mut number = None;
        if letter == '*' {
            let given = self.argument(m)?.as_count();
            number = Some(given.ok_or_else(|| misuse("no or negative integer for `*' argument"))?);
            letter = self.next_character()?;
        } else if letter == '`' {
            number = Some(self.next_character()? as usize);
            letter = self.next_character()?;
        } else {
            while let Some(digit) = letter.to_digit(10) {
                number =
                    Some(number.unwrap_or(0).saturating_mul(10).saturating_add(digit as usize));
                letter = self.next_character()?;
            }
        }
        let has_colon = letter == ':';
        if has_colon {
            letter = self.next_character()?;
        }
        Ok(Directive { number, has_colon, letter })
    }

    fn goal_for(&mut self, m: &mut Machine, directive: Directive) -> Result<Option<Term>> {
        let defined =
            m.program.states.peek::<UserDirectives>().and_then(|it| it.0.get(&directive.letter));
        if let Some(&(module, functor)) = defined {
            let number = directive.number.map(|it| Term::count(it.min(Term::MAX_SMALL as usize)));
            let mut arguments = vec![number.unwrap_or_else(|| m.heap.atom("default"))];
            for _ in 1..functor.arity() {
                arguments.push(self.argument(m)?);
            }
            let goal = m.heap.structure(functor.name(), &arguments);
            return Ok(Some(m.heap.structure(atoms::COLON, &[module.into(), goal])));
        }
        Ok(Some(match directive.letter {
            '@' => self.argument(m)?,
            'p' if has_portray(m) || flags::has_been_set(m, "print_write_options") => {
                m.exec.heap.make("print", &[self.argument(m)?])
            }
            'k' => m.exec.heap.make("write_canonical", &[self.argument(m)?]),
            'W' => m.exec.heap.make("write_term", &[self.argument(m)?, self.argument(m)?]),
            _ => return Ok(None),
        }))
    }

    fn carry_out(&mut self, m: &mut Machine, directive: Directive) -> Result<()> {
        let Directive { number, has_colon, letter } = directive;
        match letter {
            'w' | 'p' | 'q' | 'a' => self.term(m, letter)?,
            'n' => self.output.repeat(&m.heap, '\n', number.unwrap_or(1))?,
            'N' if self.output.column() == 0 => {}
            'N' => self.output.text.push('\n'),
            '~' => self.output.text.push('~'),
            'i' => drop(self.argument(m)?),
            'c' => {
                let code = self.argument(m)?;
                let character = code.as_small().and_then(|it| character_with(it.try_into().ok()?));
                let character = character.ok_or_else(|| wrong_type(letter, code))?;
                self.output.repeat(&m.heap, character, number.unwrap_or(1))?;
            }
            's' => {
                let argument = self.argument(m)?;
                let text = strict_text(m, argument).map_err(|_| wrong_type(letter, argument))?;
                self.output.text.extend(text.chars().take(number.unwrap_or(usize::MAX)));
            }
            'd' | 'D' | 'I' | 'r' | 'R' => self.integer(m, directive)?,
            'f' | 'e' | 'E' | 'g' | 'G' => self.float(m, directive)?,
            't' => {
                let character = number.map_or(Some(' '), character_with);
                self.output.mark_fill(character.ok_or_else(|| misuse("invalid fill character"))?);
            }
            '|' | '+' => {
                let stop = match (letter, number) {
                    ('|', Some(column)) => column as u64,
                    ('|', None) => self.output.column(),
                    _ => self.output.last_stop.saturating_add(number.unwrap_or(8) as u64),
                };
                self.output.stop_at(&m.heap, stop, has_colon)?;
            }
            _ => return Err(Error::existence("format_character", letter.to_string())),
        }
        Ok(())
    }

    fn term(&mut self, m: &mut Machine, letter: char) -> Result<()> {
        let term = self.argument(m)?;
        let is_quoted = matches!(letter, 'p' | 'q');
        if letter == 'a' && (!term.is_atomic() || term == Term::NIL) {
            return Err(wrong_type(letter, term));
        }
        if !is_quoted && let Some(text) = m.heap.as_name(term).or_else(|| m.heap.as_string(term)) {
            self.output.text.push_str(text);
            return Ok(());
        }
        let mut options = if is_quoted { WriteOptions::writeq() } else { WriteOptions::write() };
        options.module = m.context;
        if term.as_small().is_none() {
            options = crate::load::with_write_flags(m, options);
        }
        syntax::write(&m.heap, &m.program.ops, term, &options, &mut self.output.text)
    }

    fn integer(&mut self, m: &mut Machine, directive: Directive) -> Result<()> {
        let Directive { number, letter, .. } = directive;
        let argument = self.argument(m)?;
        let out = &mut self.output.text;
        let value = m.env.arith.eval(&m.exec.heap, argument)?;
        m.heap.afford_spelling(&value)?;
        let value = match value {
            value @ Number::Int(_) if letter == 'd' && number.is_none() => {
                syntax::format_number(&value, out);
                return Ok(());
            }
            Number::Int(value) => IBig::from(value),
            Number::Big(value) => value,
            _ => return Err(wrong_type(letter, argument)),
        };
        match letter {
            'd' | 'D' => {
                m.heap.afford(number.unwrap_or(0))?;
                let groups = (letter == 'D').then_some((3, ','));
                numbers::integer(&value, number.unwrap_or(0), groups, out);
            }
            'I' => numbers::integer(&value, 0, Some((number.unwrap_or(3), '_')), out),
            _ => {
                let radix = number.unwrap_or(8);
                if !(2..=36).contains(&radix) {
                    return Err(Error::domain("radix", i64::try_from(radix).unwrap_or(i64::MAX)));
                }
                let digits = value.in_radix(radix as _);
                let _ =
                    if letter == 'r' { write!(out, "{digits}") } else { write!(out, "{digits:#}") };
            }
        }
        Ok(())
    }

    fn float(&mut self, m: &mut Machine, directive: Directive) -> Result<()> {
        let argument = self.argument(m)?;
        let value = m.env.arith.eval(&m.exec.heap, argument)?;
        let digits = directive.number.unwrap_or(6);
        m.heap.afford(digits.saturating_mul(BYTES_PER_DIGIT))?;
        let is_exact = !matches!(value, Number::Float(_));
        m.heap.meter.afford_digits(if is_exact { value.bits() + 3 * digits } else { 0 })?;
        let out = &mut self.output.text;
        let start = out.len();
        match directive.letter {
            'f' => numbers::fixed(&value, digits, out),
            'e' | 'E' => numbers::scientific(&value, digits, out),
            _ => numbers::general(&value, digits, out),
        }
        if directive.letter.is_ascii_uppercase() {
            out[start..].make_ascii_uppercase();
        }
        Ok(())
    }
}
