//! Starts a session on the process's standard streams, and ends it.

use std::collections::BTreeSet;

use crate::api::{Engine, Error, Result, Value};
use crate::host::{SandboxHost, Standard, SystemHost, Terminal};
use crate::load::library;
use crate::machine::Machine;
use crate::message::{Messages, Style};
use crate::stream::StreamId;
use crate::syntax;
use crate::term::atoms;

/// An engine that shows its answers and messages to a user.
pub struct Session {
    pub(super) engine: Engine,
    /// Present when the user sits at a terminal.
    pub(super) terminal: Option<Terminal>,
    /// Where a fixture's output, answers and messages all go.
    pub(super) transcript: Option<StreamId>,
}

/// What the command line sets.
#[derive(Default)]
pub struct Settings {
    /// Prolog flags, with their values.
    pub flags: Vec<(&'static str, Value)>,
    /// Clauses for `file_search_path/2`, as an alias and a folder, in order.
    pub search_paths: Vec<(String, Value)>,
    /// Use a terminal only as a source of lines: no editing, single keys or status line.
    pub no_tty: bool,
    /// Make no native code.
    pub no_jit: bool,
}

/// How many messages of each kind have been shown.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct MessageCounts {
    pub errors: usize,
    pub warnings: usize,
}

/// Whether the environment, whose variables `env` looks up, lets a terminal be coloured.
pub fn allows_colour(env: impl Fn(&str) -> Option<String>) -> bool {
    env("NO_COLOR").is_none_or(|value| value.is_empty()) && env("TERM").as_deref() != Some("dumb")
}

impl Session {
    /// A session on the process's standard streams.
    pub fn on_console(settings: Settings) -> Result<Session> {
        let mut host = SystemHost::new();
        let terminal = if settings.no_tty { None } else { host.terminal() };
        let mut engine = Engine::boot(Box::new(host));
        let m = &mut *engine.machine;
        m.set_native(!settings.no_jit);
        if m.env.host.is_terminal(Standard::Error) {
            m.state::<Messages>().style = Style::Coloured;
        }
        let has_terminal =
            [Standard::Output, Standard::Error].into_iter().any(|it| m.env.host.is_terminal(it));
        m.state::<Messages>().colour = has_terminal && allows_colour(|name| m.env.host.env(name));
        m.env.poll_hook = Some(Box::new(flush_output));
        let mut session = Session { engine, terminal, transcript: None };
        for (name, value) in settings.flags {
            session.set_flag(name, value)?;
        }
        for (alias, folder) in settings.search_paths {
            let clause = Value::compound("file_search_path", [Value::Atom(alias), folder]);
            session.engine.call(&Value::compound("assertz", [clause]))?.first()?;
        }
        Ok(session)
    }

    pub(super) fn set_flag(&mut self, name: &str, value: Value) -> Result<()> {
        let goal = Value::compound("set_prolog_flag", [Value::atom(name), value]);
        self.engine.call(&goal)?.first().map(drop)
    }

    /// The terminal, if the user sits at one.
    pub fn terminal(&self) -> Option<Terminal> {
        self.terminal.clone()
    }

    /// Whether answers and typed queries are coloured, which the flag `color_term` can change.
    pub fn is_coloured(&mut self) -> bool {
        let m = &mut *self.engine.machine;
        m.state::<Messages>().colour && m.env.host.is_terminal(Standard::Output)
    }

    /// Sets whether an empty line goes before the next error or warning.
    pub fn set_message_gap(&mut self, is_needed: bool) {
        self.engine.machine.state::<Messages>().needs_gap = is_needed;
    }

    /// How many errors and warnings have been reported.
    pub fn message_counts(&mut self) -> MessageCounts {
        let messages = self.engine.machine.state::<Messages>();
        MessageCounts { errors: messages.errors, warnings: messages.warnings }
    }

    /// The names that Tab completes: those of the predicates that a query can call.
    pub fn predicate_names(&self) -> BTreeSet<String> {
        let m = &*self.engine.machine;
        let modules =
            [atoms::USER, atoms::SYSTEM].into_iter().filter_map(|name| m.program.db.module(name));
        let known = modules.flat_map(|module| module.predicates()).map(|id| &m.program.db[id]);
        let defined = known.filter(|it| it.is_defined() || it.import.is_some());
        let names = defined.map(|predicate| m.heap.text(predicate.functor.name()));
        let exports = library::EXPORTS.iter().filter(|export| export.library().autoloaded);
        let names = names.chain(exports.map(|export| export.name()));
        names.filter(|name| name.starts_with(syntax::starts_atom)).map(str::to_owned).collect()
    }

    /// The engine's working directory, which `cd/1` moves apart from the process's.
    pub fn directory(&self) -> std::path::PathBuf {
        self.engine.machine.env.host.current_directory()
    }

    /// Closes the streams that the program left open, just before the process exits. The engine's
    /// memory is not freed: exiting does that faster.
    pub fn finish(mut self) -> Result<()> {
        let m = &mut *self.engine.machine;
        // The error is worded at once, as its message names a stream that is about to be closed.
        let flushed = m.env.streams.flush_all().map_err(|error| Error::raised(m, error));
        let mut closed = Ok(());
        let opened: Vec<_> = m.env.streams.ids().filter(|id| id.descriptor().is_none()).collect();
        for stream in opened {
            closed = closed.and(m.env.streams.close(&mut m.exec.heap.atoms, stream));
        }
        let closed = flushed.and(closed.map_err(|error| Error::raised(m, error)));
        // Dropping the real host removes its temporary files.
        m.env.host = Box::new(SandboxHost::new());
        std::mem::forget(self);
        closed
    }
}

/// Runs now and then during a query, so that the reader of a pipe sees the output so far.
fn flush_output(m: &mut Machine) -> crate::error::Result<()> {
    m.env.streams.flush(StreamId::STANDARD_OUTPUT)
}
