//! Built-ins for streams, files and formatted output, and the argument types they share.

pub mod binary_terms;
pub mod capture;
pub mod characters;
pub mod edinburgh;
pub mod file_names;
pub mod files;
pub mod format;
pub mod lines;
pub mod locales;
pub mod memory_files;
pub mod opening;
pub mod properties;
mod wildcards;

use std::io;
use std::path::Path;

use super::Argument;
use crate::builtins::options::choice;
use crate::error::{Error, Result};
use crate::host::path_name;
use crate::machine::{Builtin, Machine, Text};
use crate::stream::{Pair, Role, StreamId, reason};
use crate::term::{Term, atoms};

pub const TOPICS: &[&[Builtin]] = &[
    binary_terms::BUILTINS,
    capture::BUILTINS,
    characters::BUILTINS,
    edinburgh::BUILTINS,
    file_names::BUILTINS,
    files::BUILTINS,
    format::BUILTINS,
    lines::BUILTINS,
    locales::BUILTINS,
    memory_files::BUILTINS,
    opening::BUILTINS,
    properties::BUILTINS,
];

impl Machine {
    /// The open stream that a stream term or an alias stands for.
    pub fn stream(&self, term: Term) -> Result<StreamId> {
        let term = self.heap.deref(term);
        match term.as_atom() {
            Some(atom) => (self.env.streams.lookup(&self.heap.atoms, atom))
                .ok_or_else(|| Error::existence("stream", term)),
            None if term.is_var() => Err(Error::instantiation()),
            None => Err(Error::domain("stream_or_alias", term)),
        }
    }

    /// As [`Machine::stream`], for a stream that can be read. `user` is the user's input.
    pub fn text_input(&self, term: Term) -> Result<StreamId> {
        self.directed_stream(term, Role::UserInput, "input")
    }

    /// As [`Machine::stream`], for a stream that can be written. `user` is the user's output.
    pub fn text_output(&self, term: Term) -> Result<StreamId> {
        self.directed_stream(term, Role::UserOutput, "output")
    }

    fn directed_stream(&self, term: Term, user: Role, action: &'static str) -> Result<StreamId> {
        if self.heap.deref(term) == atoms::USER.into() {
            return Ok(self.env.streams.role(user));
        }
        let id = self.stream(term)?;
        if self.env.streams.get(id)?.is_input() != (user == Role::UserInput) {
            let Some(pair) = self.stream_pair(term) else {
                return Err(Error::permission(action, "stream", term));
            };
            let side = if user == Role::UserInput { pair.input } else { pair.output };
            return side.ok_or_else(|| Error::existence("stream", term));
        }
        Ok(id)
    }

    fn stream_pair(&self, term: Term) -> Option<Pair> {
        self.env.streams.pair(&self.heap.atoms, self.heap.deref(term).as_atom()?)
    }

    /// The stream that a term stands for, or those that are open of a pair.
    fn stream_sides(&self, term: Term) -> Result<Vec<StreamId>> {
        match self.stream_pair(term) {
            Some(pair) => Ok(pair.sides().collect()),
            None => Ok(vec![self.stream(term)?]),
        }
    }

    /// Writes to the current output.
    pub fn print(&mut self, text: &str) -> Result<()> {
        self.env.streams.write(self.env.streams.role(Role::Output), text)
    }

    /// Unifies `term` with a new string, if the memory budget allows one of this size.
    pub fn unify_new_string(&mut self, term: Term, text: &str) -> Result<bool> {
        self.heap.afford(text.len())?;
        let string = self.heap.string(text);
        self.unify(term, string)
    }

    pub fn unify_new_atom(&mut self, term: Term, text: &str) -> Result<bool> {
        let atom = self.heap.atom(text);
        self.unify(term, atom)
    }
}

/// Any open stream.
#[derive(Clone, Copy)]
pub struct Open(pub StreamId);
/// A stream that can be read.
#[derive(Clone, Copy)]
pub struct Input(pub StreamId);
/// A stream that can be written.
#[derive(Clone, Copy)]
pub struct Output(pub StreamId);

impl Input {
    fn current(m: &Machine) -> Input {
        Input(m.env.streams.role(Role::Input))
    }
}

impl Output {
    fn current(m: &Machine) -> Output {
        Output(m.env.streams.role(Role::Output))
    }
}

impl Argument for Open {
    fn take(m: &Machine, term: Term) -> Result<Open> {
        m.stream(term).map(Open)
    }
}

impl Argument for Input {
    fn take(m: &Machine, term: Term) -> Result<Input> {
        m.text_input(term).map(Input)
    }
}

impl Argument for Output {
    fn take(m: &Machine, term: Term) -> Result<Output> {
        m.text_output(term).map(Output)
    }
}

/// The text of an atom, a string, or a list of codes or characters. A number is not text.
pub(super) fn strict_text(m: &Machine, term: Term) -> Result<String> {
    let term = m.heap.deref(term);
    if m.heap.is_number(term) {
        return Err(Error::type_error("text", term));
    }
    Ok(match Text::take(m, term)? {
        Text::Owned(text) => text,
        text => m.text(&text).to_owned(),
    })
}

/// The name of a file, with the term it was given as, for errors.
pub struct FileName {
    pub text: String,
    pub term: Term,
}

impl Argument for FileName {
    fn take(m: &Machine, term: Term) -> Result<FileName> {
        let mut text = path_name(strict_text(m, term)?);
        if text.contains(['$', '~']) && crate::load::flags(m).file_name_variables {
            text = file_names::expand_variables(m, &text)?;
        }
        if text.contains('\0') {
            return Err(Error::domain("file_name", term));
        }
        Ok(FileName { text, term })
    }
}

impl FileName {
    fn path(&self) -> &Path {
        Path::new(&self.text)
    }

    fn error(&self, action: &'static str, kind: &'static str, error: &io::Error) -> Error {
        system_error(action, kind, self.term, error)
    }
}

/// The Prolog error for a failed `action` on `what`, which is a `kind` such as a file.
pub fn system_error(
    action: &'static str,
    kind: &'static str,
    what: Term,
    error: &io::Error,
) -> Error {
    use io::ErrorKind::*;
    const TOO_MANY_OPEN_FILES: i32 = if cfg!(windows) { 4 } else { 24 };
    /// Windows's error for a name with a character such as `?` or a tab, which no file has.
    const INVALID_NAME: i32 = 123;
    match error.kind() {
        NotFound | NotADirectory | IsADirectory | AlreadyExists => Error::existence(kind, what),
        PermissionDenied | ReadOnlyFilesystem | DirectoryNotEmpty => {
            Error::permission(action, kind, what)
        }
        InvalidFilename if error.raw_os_error() == Some(INVALID_NAME) => {
            Error::existence(kind, what)
        }
        InvalidFilename => Error::representation("max_path_length"),
        _ if error.raw_os_error() == Some(TOO_MANY_OPEN_FILES) => Error::resource("max_files"),
        _ => Error::formal("system_error", vec![]),
    }
    .with_message(reason(error))
}

/// The name and dereferenced value of an option written as `name(Value)` or `name = Value`.
fn option(m: &Machine, term: Term) -> Result<(String, Term)> {
    let parts = match m.heap.compound(term) {
        Some((functor, &[value])) => Some((m.heap.text(functor.name()), value)),
        Some((functor, &[name, value])) if functor.name() == atoms::EQUALS => {
            m.heap.as_name(name).zip(Some(value))
        }
        _ => None,
    };
    let (name, value) = parts.ok_or_else(|| Error::expected("option", term))?;
    Ok((name.to_owned(), m.heap.deref(value)))
}
