//! Starts an engine for the console or for a fixture, and runs goals whose errors are reported.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::time::Duration;

use crate::api::goals::read_goal;
use crate::api::limits::{Budget, Limits};
use crate::api::marshal::Variables;
use crate::api::{Engine, Error, Result, Value};
use crate::host::{SandboxHost, Standard, StatusLine, SystemHost};
use crate::load::{self, Loader, library};
use crate::machine::{Machine, Outcome};
use crate::message::{self, Level, Messages, Report, SourceText, Style};
use crate::stream::{Role, StreamId};
use crate::syntax::{self, SyntaxError};
use crate::term::{Term, atoms};

pub struct Session {
    pub(super) engine: Engine,
    /// Present when the user sits at a terminal.
    pub(super) status: Option<StatusLine>,
    pub(super) coloured: bool,
    /// Where a fixture's output, answers and messages all go.
    transcript: Option<StreamId>,
}

/// What the command line sets.
#[derive(Default)]
pub struct Settings {
    pub quiet: bool,
    pub optimise: bool,
    pub stack_limit: Option<usize>,
    pub arguments: Vec<String>,
}

/// How a goal ended. An exception has been reported already.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Ending {
    Succeeded,
    Failed,
    Raised,
    Aborted,
    TimedOut,
    Halted(i32),
}

impl Session {
    /// A session on the process's standard streams.
    pub fn on_console(settings: Settings) -> Result<Session> {
        let mut host = SystemHost::new();
        let status = host.status_line();
        let mut engine = Engine::boot(Box::new(host));
        let m = &mut *engine.machine;
        let wants_colour = m.env.host.env("NO_COLOR").is_none_or(|value| value.is_empty())
            && m.env.host.env("TERM").as_deref() != Some("dumb");
        if wants_colour && m.env.host.is_terminal(Standard::Error) {
            m.state::<Messages>().style = Style::Coloured;
        }
        let coloured = wants_colour && m.env.host.is_terminal(Standard::Output);
        if let Some(bytes) = settings.stack_limit {
            m.set_stack_limit(bytes);
        }
        m.env.poll_hook = Some(Box::new(show_output_so_far));
        let mut session = Session { engine, status, coloured, transcript: None };
        session.set_flag("argv", Value::list(settings.arguments.into_iter().map(Value::Atom)))?;
        if settings.quiet {
            session.set_flag("verbose", Value::atom("silent"))?;
        }
        if settings.optimise {
            session.set_flag("optimise", true.into())?;
        }
        Ok(session)
    }

    /// A session that reads files as if it were in `folder`, but makes them under `scratch`. It has
    /// no input, keeps all it writes for `take_transcript`, and stops a goal after `timeout`.
    pub fn for_fixture(folder: &Path, scratch: &Path, timeout: Duration) -> io::Result<Session> {
        let host = Box::new(SystemHost::over(folder, scratch)?);
        let mut engine = Engine::boot(host);
        engine.set_limits(Limits { time: Some(timeout), ..Limits::default() }, None);
        let m = &mut *engine.machine;
        m.state::<Messages>().style = Style::Title;
        let output = m.env.streams.open_memory(&mut m.exec.heap.atoms);
        let input = m.env.streams.open_reader(&mut m.exec.heap.atoms, Box::new(io::empty()));
        m.env.streams.adopt(input, &[Role::UserInput, Role::Input]);
        m.env.streams.adopt(output, &[Role::UserOutput, Role::UserError, Role::Output]);
        let mut session =
            Session { engine, status: None, coloured: false, transcript: Some(output) };
        session.set_flag("verbose", Value::atom("silent")).map_err(io::Error::other)?;
        Ok(session)
    }

    fn set_flag(&mut self, name: &str, value: Value) -> Result<()> {
        let goal = Value::compound("set_prolog_flag", [Value::atom(name), value]);
        self.engine.call(&goal)?.first().map(drop)
    }

    /// What a fixture's session has written since the last call.
    pub fn take_transcript(&mut self) -> String {
        let m = &mut *self.engine.machine;
        self.transcript.inspect(|&stream| m.env.streams.set_column(stream, 0));
        self.transcript.map(|stream| m.env.streams.take_memory(stream)).unwrap_or_default()
    }

    /// Has a fixture's messages shown whole, with their places.
    pub fn show_places(&mut self) {
        self.engine.machine.state::<Messages>().style = Style::Plain;
    }

    pub fn is_on_terminal(&self) -> bool {
        self.status.is_some()
    }

    pub fn is_coloured(&self) -> bool {
        self.coloured
    }

    /// Whether a file has asked for `initialization(Goal, main)`.
    pub fn has_main(&self) -> bool {
        self.engine
            .machine
            .program
            .states
            .peek::<Loader>()
            .is_some_and(|loader| loader.main.is_some())
    }

    /// Says whether messages came just before the session's own, which a gap must part them from.
    pub fn follow_messages(&mut self, came_before: bool) {
        self.engine.machine.state::<Messages>().needs_gap = came_before;
    }

    /// How many errors and warnings have been reported.
    pub fn problems(&mut self) -> (usize, usize) {
        let messages = self.engine.machine.state::<Messages>();
        (messages.errors, messages.warnings)
    }

    /// Runs a goal once, given as text. Failure is reported too.
    pub fn run(&mut self, text: &str) -> Ending {
        let m = &mut *self.engine.machine;
        let ending = match read_goal(m, text) {
            Ok((goal, _)) => run_once(m, goal),
            Err(error) => return report_syntax_error(m, text, &error),
        };
        if ending == Ending::Failed {
            show(m, &Report::error(format!("goal failed: {}", text.trim())));
        }
        ending
    }

    /// Runs a goal once.
    pub fn call(&mut self, goal: &Value) -> Ending {
        let m = &mut *self.engine.machine;
        match Variables::default().build(&mut m.heap, goal) {
            Ok(goal) => run_once(m, goal),
            Err(error) => {
                let error = Error::raised(m, error);
                show(m, &Report::error(error.message()));
                Ending::Raised
            }
        }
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
        let names = names.chain(exports.map(|export| export.name));
        names.filter(|name| name.starts_with(syntax::starts_atom)).map(str::to_owned).collect()
    }

    /// The engine's working directory, which `cd/1` moves apart from the process's.
    pub fn directory(&self) -> std::path::PathBuf {
        self.engine.machine.env.host.current_directory()
    }

    /// Closes what the program left open. The rest is left for the process's exit, which is quicker.
    pub fn finish(mut self) -> Result<()> {
        let m = &mut *self.engine.machine;
        // Worded now, while the stream can still be named.
        let flushed = m.env.streams.flush_all().map_err(|error| Error::raised(m, error));
        let mut closed = Ok(());
        let opened: Vec<_> = m.env.streams.ids().filter(|id| id.descriptor().is_none()).collect();
        for stream in opened {
            closed = closed.and(m.env.streams.close(&mut m.exec.heap.atoms, stream));
        }
        let closed = flushed.and(closed.map_err(|error| Error::raised(m, error)));
        m.env.host = Box::new(SandboxHost::new());
        std::mem::forget(self);
        closed
    }
}

/// Lets a pipe's reader see a long query's progress.
fn show_output_so_far(m: &mut Machine) -> crate::error::Result<()> {
    m.env.streams.flush(StreamId::STANDARD_OUTPUT)
}

pub(super) fn show(m: &mut Machine, report: &Report) {
    // With `user_error` broken there is nowhere left to say so.
    let _ = message::show(m, report, Term::NIL);
}

pub(super) fn report_syntax_error(m: &mut Machine, text: &str, error: &SyntaxError) -> Ending {
    show(m, &message::syntax_report(&SourceText::typed(text), error));
    Ending::Raised
}

/// Runs a goal to its first answer, and cuts it.
fn outcome_of(m: &mut Machine, goal: Term) -> Outcome {
    Budget::resume(m, 0, Duration::ZERO);
    let query = m.open_query(load::source_module(m), goal);
    let outcome = m.next_answer(query);
    m.close_query(query);
    outcome
}

pub(super) fn run_once(m: &mut Machine, goal: Term) -> Ending {
    let outcome = outcome_of(m, goal);
    conclude(m, outcome)
}

/// Reports what ended a query that has just been closed.
pub(super) fn conclude(m: &mut Machine, outcome: Outcome) -> Ending {
    let (ball, ending) = match &outcome {
        Outcome::Answer { .. } => return Ending::Succeeded,
        Outcome::Failure => return Ending::Failed,
        Outcome::Halt(status) => return Ending::Halted(*status),
        Outcome::Exception(ball) => (m.heap.load(ball), Ending::Raised),
        Outcome::Abort(reason) => (m.heap.load(reason), Ending::TimedOut),
    };
    if m.heap.as_name(ball) == Some("$aborted") {
        m.env.streams.set_role(Role::Output, m.env.streams.role(Role::UserOutput));
        m.env.streams.set_role(Role::Input, m.env.streams.role(Role::UserInput));
        show(m, &Report { level: Level::Information, ..Report::error("Execution aborted") });
        return Ending::Aborted;
    }
    let is_error = m.heap.named::<2>(ball, "error").is_some();
    let message = if is_error { ball } else { m.heap.make("unhandled_exception", &[ball]) };
    let args = [m.heap.atom("error"), message];
    let goal = m.heap.make("print_message", &args);
    match outcome_of(m, goal) {
        Outcome::Halt(status) => return Ending::Halted(status),
        Outcome::Answer { .. } => {}
        _ => show(m, &Report::error("an exception was raised, and printing it failed too")),
    }
    ending
}
