//! A trial: one untrusted program, loaded into a sandbox of its own and asked one query.
//!
//! Invariants: the same files and query give the same reply on any machine, as the host's clock and
//! seeds are simulated. And answers come from the query's bindings alone. They are kept apart from
//! output and messages, and none of the program's hooks has a say in how they are written.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::forbidden::{self, Forbidden, Offence};
use super::{Session, answer};
use crate::api::limits::{Budget, Limits};
use crate::api::marshal::Variables;
use crate::api::{Engine, Value, query};
use crate::db::Origin;
use crate::error::Error;
use crate::host::{Content, Host, MemoryHost, SANDBOX_REFUSAL, SandboxHost};
use crate::load::Sources;
use crate::machine::{Machine, Outcome, Program};
use crate::message::{self, Level, Messages, Report, SourceText, Style};
use crate::stream::{Capacity, EofAction, Role, StreamId};
use crate::term::{Heap, Term, atoms};

/// What a unit of the work that built-ins charge for counts as, on the simulated clock.
const NANOSECONDS_PER_UNIT: u64 = 30;
const PROPAGATIONS_PER_UNIT: u64 = 4;

/// What loading may use, and then the query as much again.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Allowance {
    /// On the simulated clock.
    pub time: Duration,
    pub inferences: u64,
    pub memory: usize,
    /// The bytes of output. Messages may take as many, and so may answers, and files.
    pub output: usize,
}

/// Which part of an [`Allowance`] ran out.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Limit {
    Time,
    Inferences,
    Memory,
    Output,
}

/// An error or a warning.
#[derive(Clone, Debug)]
pub struct Complaint {
    pub cause: Cause,
    report: Box<Report>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cause {
    Syntax,
    /// The program ran into a limit that it could have caught.
    Exceeded(Limit),
    /// It asked for what the sandbox withholds, such as the shell.
    Sandbox,
    Other,
}

/// Why there were no further answers.
#[derive(Clone, Debug)]
pub enum Ending {
    Exhausted,
    /// No more were wanted.
    Enough,
    Raised(Complaint),
    Halted(i32),
    Stopped(Limit),
    /// The program called this forbidden predicate.
    Forbidden(String),
}

/// What came of loading, or of a query.
#[derive(Clone, Debug)]
pub struct Reply {
    /// As the prompt shows them, without the ` ;` or the full stop.
    pub answers: Vec<String>,
    /// What was written on `user_output` and `user_error`. Each answer ends a line.
    pub output: String,
    /// The errors and warnings that were printed on the way.
    pub complaints: Vec<Complaint>,
    pub ending: Ending,
}

pub struct Trial {
    session: Session,
    host: MemoryHost,
    console: StreamId,
    allowance: Allowance,
}

impl Complaint {
    fn new(heap: &Heap, mut report: Report, message: Term) -> Complaint {
        let error = heap.named(message, "error").map(|[formal, context]| {
            let detail = heap.named(heap.deref(context), "context");
            (heap.deref(formal), detail.and_then(|[_, detail]| heap.as_name(heap.deref(detail))))
        });
        let subject = heap.functor(error.map_or(message, |(formal, _)| formal));
        let cause = match subject.map_or("", |functor| heap.text(functor.name())) {
            _ if error.is_some_and(|(_, detail)| detail == Some(SANDBOX_REFUSAL)) => Cause::Sandbox,
            "syntax_error" => Cause::Syntax,
            "resource_error" => Cause::Exceeded(Limit::Memory),
            "time_limit_exceeded" => Cause::Exceeded(Limit::Time),
            _ => Cause::Other,
        };
        if cause == Cause::Exceeded(Limit::Memory) {
            // The note goes on to say how to raise the limit, which is not up to the program's author.
            for note in report.notes.iter_mut().filter(|it| it.starts_with("the limit is")) {
                note.truncate(note.find(';').unwrap_or(note.len()));
            }
        }
        Complaint { cause, report: report.into() }
    }

    /// The first line, as a fixture has it.
    pub fn title(&self) -> String {
        self.report.render(Style::Title).trim_end().to_owned()
    }

    /// All of it, with an excerpt of the source.
    pub fn render(&self) -> String {
        self.report.render(Style::Plain)
    }
}

impl Reply {
    fn new() -> Reply {
        let (answers, output, complaints) = Default::default();
        Reply { answers, output, complaints, ending: Ending::Exhausted }
    }
}

impl Trial {
    /// A sandbox that stands in `directory`, an absolute path, and holds only these files.
    pub fn new(directory: &Path, files: &[(PathBuf, Content)], allowance: Allowance) -> Trial {
        let host = MemoryHost::new(directory, allowance.output as u64);
        files.iter().for_each(|(path, content)| host.add_file(path, content.clone()));
        let mut engine = Engine::boot(Box::new(host.clone()));
        let Allowance { time, inferences, memory, .. } = allowance;
        let (time, inferences, memory) = (Some(time), Some(inferences), Some(memory));
        engine.set_limits(Limits { time, inferences, memory }, None);
        let m = &mut *engine.machine;
        keep_time(m, allowance.time);
        let console = m.env.streams.open_memory(&mut m.exec.heap.atoms);
        m.env.streams.adopt(console, &[Role::UserOutput, Role::UserError, Role::Output]);
        let mut session = Session { engine, terminal: None, transcript: Some(console) };
        // This fails only under an allowance so small that everything after it fails too.
        let _ = session.set_flag("verbose", Value::atom("silent"));
        Trial { session, host, console, allowance }
    }

    /// Loads files as `ensure_loaded/1` does. A `halt` on the way is an error, and loading goes on.
    /// So is reading on after the end of the input, which ends a menu that starts by itself.
    pub fn load(&mut self, files: &[PathBuf]) -> Reply {
        let files = Value::list(files.iter().map(|file| Value::atom(file.to_string_lossy())));
        self.set_end_of_input(EofAction::Error);
        let reply = self.once(&Value::compound("ensure_loaded", [files]));
        self.set_end_of_input(EofAction::Reset);
        reply
    }

    fn set_end_of_input(&mut self, action: EofAction) {
        let streams = &mut self.session.engine.machine.env.streams;
        if let Ok(input) = streams.get_mut(StreamId::STANDARD_INPUT) {
            input.eof_action = action;
        }
    }

    /// A warning for each predicate that the program calls, but that nothing defines.
    pub fn undefined_calls(&mut self) -> Vec<Complaint> {
        self.once(&Value::atom("$warn_undefined")).complaints
    }

    /// Whether the program has a clause.
    pub fn has_clauses(&self) -> bool {
        let Program { db, states, .. } = &self.session.engine.machine.program;
        // The prelude gives the hook `file_search_path/2` a clause in `user`.
        let is_bundled = |origin: Origin| {
            states.peek::<Sources>().is_some_and(|sources| sources.get(origin.source).is_library)
        };
        let own = db.modules().filter(|(_, module)| !module.library);
        let predicates = own.flat_map(|(_, module)| module.predicates());
        predicates
            .flat_map(|id| db[id].clauses())
            .any(|clause| !clause.origin.is_some_and(is_bundled))
    }

    /// The syntax error in a query, if it has one under the operators of what is loaded.
    pub fn syntax_error(&mut self, query: &str) -> Option<Complaint> {
        self.read(query).err()
    }

    /// The predicates that `Name/Arity` or `library(Name)` stands for, or what is wrong with it.
    pub fn forbidden(&mut self, text: &str) -> Result<Vec<Forbidden>, String> {
        if let Some(name) = text.strip_prefix("library(").and_then(|it| it.strip_suffix(')')) {
            return Forbidden::library(name.trim());
        }
        let parts = text.rsplit_once('/').and_then(|(name, arity)| {
            let (name, arity) = (name.trim(), usize::from(arity.trim().parse::<u8>().ok()?));
            let inside = |open, close| name.strip_prefix(open)?.strip_suffix(close);
            Some((inside('(', ')').or(inside('\'', '\'')).unwrap_or(name), arity))
        });
        let (name, arity) =
            parts.ok_or_else(|| format!("expected Name/Arity or library(Name), not `{text}`"))?;
        Ok(vec![Forbidden::predicate(&mut self.session.engine.machine, name, arity)?])
    }

    /// Runs a query for at most `wanted` answers.
    pub fn ask(mut self, query: &str, wanted: usize, forbidden: &[Forbidden]) -> Reply {
        // If the program has made even this fail, its query will too.
        let _ = self.session.set_flag("toplevel_print_anon", true.into());
        let (goal, variables) = match self.read(query) {
            Ok(read) => read,
            Err(complaint) => return Reply { ending: Ending::Raised(complaint), ..Reply::new() },
        };
        self.host.allow_halt();
        let m = &mut *self.session.engine.machine;
        m.state::<Messages>().query = Some(query.to_owned());
        let mut reply = match forbidden::enforce(m, forbidden, goal) {
            Ok(goal) => self.run(goal, &variables, wanted),
            Err(error) => Reply { ending: ended_by(m, error), ..Reply::new() },
        };
        if let Some(called) = self.session.engine.machine.state::<Offence>().0.take() {
            reply.ending = Ending::Forbidden(called);
        }
        reply
    }

    fn read(&mut self, query: &str) -> Result<(Term, Variables), Complaint> {
        Budget::resume(&mut self.session.engine.machine, 0, Duration::ZERO);
        self.session.parse_query(query).map_err(|error| {
            let report = message::syntax_report(&SourceText::typed(query), &error);
            Complaint { cause: Cause::Syntax, report: report.into() }
        })
    }

    fn once(&mut self, goal: &Value) -> Reply {
        let m = &mut *self.session.engine.machine;
        match Variables::default().build(&mut m.heap, goal) {
            Ok(goal) => self.run(goal, &Variables::default(), 1),
            Err(error) => Reply { ending: ended_by(m, error), ..Reply::new() },
        }
    }

    fn run(&mut self, goal: Term, variables: &Variables, wanted: usize) -> Reply {
        let (mut reply, room) = (Reply::new(), self.allowance.output);
        let names: Vec<&str> = variables.names.iter().map(String::as_str).collect();
        let m = &mut *self.session.engine.machine;
        let messages = m.state::<Messages>();
        (messages.held, messages.room) = (Some(Vec::new()), Some(room));
        for role in [Role::UserOutput, Role::UserError, Role::Output] {
            m.env.streams.set_role(role, self.console);
        }
        Budget::resume(m, 0, Duration::ZERO);
        // It starts in `system`, where the program cannot hide the names that run it.
        let values = m.heap.list(&variables.terms);
        let goal = m.heap.structure(atoms::COLON, &[atoms::USER.into(), goal]);
        let goal = m.heap.make("$call_keeping", &[goal, values]);
        let (query, mut answer_bytes) = (m.open_query(atoms::SYSTEM, goal), 0);
        reply.ending = loop {
            if let Ok(console) = m.env.streams.get_mut(self.console) {
                let bytes = room.saturating_sub(reply.output.len());
                console.capacity = Some(Capacity { bytes, aborts: true });
            }
            let outcome = m.next_answer(query);
            reply.output += &m.env.streams.take_memory(self.console);
            if !reply.output.is_empty() && !reply.output.ends_with('\n') {
                reply.output.push('\n');
            }
            m.env.streams.set_column(self.console, 0);
            let Outcome::Answer { more } = outcome else { break ending(m, outcome) };
            let lay_out = |m: &mut Machine, values: Vec<Term>, goals: Vec<Term>| {
                answer::lay_out_plainly(m, &names, &values, &goals)
            };
            let text = match query::solution(m, query, lay_out) {
                Ok(Ok(answer)) => answer.text,
                Ok(Err(error)) => break ended_by(m, error),
                Err(outcome) => break ending(m, outcome),
            };
            answer_bytes += text.len();
            if answer_bytes > room {
                break Ending::Stopped(Limit::Output);
            }
            reply.answers.push(if text.is_empty() { "true".to_owned() } else { text });
            if !more {
                break Ending::Exhausted;
            } else if reply.answers.len() >= wanted {
                break Ending::Enough;
            }
        };
        m.close_query(query);
        m.env.streams.take_memory(self.console);
        if matches!(reply.ending, Ending::Raised(_)) && self.host.has_overflowed() {
            reply.ending = Ending::Stopped(Limit::Output);
        }
        for (report, message) in m.state::<Messages>().held.replace(Vec::new()).unwrap_or_default()
        {
            let (top, message) = (m.heap.top(), m.heap.load(&message));
            reply.complaints.push(Complaint::new(&m.heap, report, message));
            m.heap.truncate(top);
        }
        reply
    }
}

/// Has the work of large built-ins and of the solver move the simulated clock, which by itself counts
/// only how often it is looked at. If any work escapes both counts, real processor time ends it, but
/// much later.
fn keep_time(m: &mut Machine, limit: Duration) {
    let real = SandboxHost::new();
    let last_resort = limit.saturating_mul(20).saturating_add(Duration::from_secs(60));
    let last_resort = real.cpu_time().saturating_add(last_resort);
    let (mut check_limits, mut counted) = (m.env.poll_hook.take(), 0);
    m.env.poll_hook = Some(Box::new(move |m| {
        let charged = m.heap.meter.charged() + m.fd.statistics.propagations / PROPAGATIONS_PER_UNIT;
        let units = charged.saturating_sub(std::mem::replace(&mut counted, charged));
        m.env.host.sleep(Duration::from_nanos(units.saturating_mul(NANOSECONDS_PER_UNIT)));
        if real.cpu_time() > last_resort {
            return Err(Error::abort("time_limit_exceeded"));
        }
        check_limits.as_mut().map_or(Ok(()), |hook| hook(m))
    }));
}

fn ending(m: &mut Machine, outcome: Outcome) -> Ending {
    match outcome {
        Outcome::Answer { .. } | Outcome::Failure => Ending::Exhausted,
        Outcome::Halt(status) => Ending::Halted(status),
        Outcome::Exception(ball) => {
            let ball = m.heap.load(&ball);
            raised(m, ball)
        }
        Outcome::Abort(reason) => {
            let reason = m.heap.load(&reason);
            match m.heap.as_name(reason) {
                Some("time_limit_exceeded") => Ending::Stopped(Limit::Time),
                Some("inference_limit_exceeded") => Ending::Stopped(Limit::Inferences),
                Some("output_limit_exceeded") => Ending::Stopped(Limit::Output),
                _ => raised(m, reason),
            }
        }
    }
}

/// For an error outside the query, as when an answer is too large to write.
fn ended_by(m: &mut Machine, error: Error) -> Ending {
    if m.heap.meter.take_stop() {
        return Ending::Stopped(Limit::Time);
    }
    let ball = m.error_term(error);
    raised(m, ball)
}

fn raised(m: &mut Machine, ball: Term) -> Ending {
    let report = if m.heap.as_name(ball) == Some("$aborted") {
        Report::error("the program called abort/0")
    } else {
        let is_error = m.heap.named::<2>(ball, "error").is_some();
        let message = if is_error { ball } else { m.heap.make("unhandled_exception", &[ball]) };
        message::word(m, Level::Error, message)
    };
    Ending::Raised(Complaint::new(&m.heap, report, ball))
}
