//! What goes wrong, as the host sees it: the Prolog term, its wording and its place.

use std::fmt;

use super::Value;
use super::marshal::{Room, Unfit, value_of};
use crate::error::{self, ErrorKind as Raised};
use crate::machine::Machine;
use crate::message::{self, Level, Report, Style};
use crate::term::Term;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An exception, a limit or a failed conversion. The engine stays usable after any of them.
///
/// It displays as one line, and with `{:#}` as the prompt shows it, with the source and hints.
///
/// ```
/// let mut engine = hornbill::Engine::new()?;
/// let error = engine.consult_str("a.pl", "ok.\nbroken(.").unwrap_err();
/// assert_eq!(error.kind(), hornbill::ErrorKind::Syntax);
/// assert_eq!(error.position().unwrap().line, 2);
/// # Ok::<(), hornbill::Error>(())
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    term: Value,
    report: Report,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Text could not be read as Prolog.
    Syntax,
    /// An exception that nothing caught, or a value of the wrong kind.
    Exception,
    /// The engine's memory was used up.
    MemoryLimit,
    /// The query made more inferences than the engine allows.
    InferenceLimit,
    /// The query ran for longer than the engine allows.
    TimeLimit,
    /// An [`InterruptHandle`](super::InterruptHandle) or `abort/0` stopped the query.
    Interrupted,
    /// The program called `halt/1` with this status. The process goes on.
    Halt(i32),
}

/// A place in a program's text.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Position {
    /// The file, or the name given to the text. A query has none.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
}

impl Error {
    /// The error by which a host's predicate throws `ball`.
    pub fn throw(ball: Value) -> Error {
        let report = Report::error(format!("uncaught exception: {}", ball.written(10)));
        Error::new(ErrorKind::Exception, ball, report)
    }

    /// `error(type_error(Expected, Found), _)`, or an instantiation error if `found` is unbound.
    pub fn type_error(expected: &str, found: Value) -> Error {
        let title = format!("expected {expected}, found `{}`", found.written(10));
        match found {
            Value::Var(_) => Error::iso(Value::atom("instantiation_error"), title),
            _ => Error::iso(Value::compound("type_error", [Value::atom(expected), found]), title),
        }
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The term that `catch/3` would see.
    pub fn term(&self) -> &Value {
        &self.0.term
    }

    /// What is wrong, in one line and without the place. The wording may change in any release.
    pub fn message(&self) -> &str {
        &self.0.report.title
    }

    /// Where it is wrong, if that is known.
    pub fn position(&self) -> Option<Position> {
        let excerpt = self.0.report.excerpt.as_ref()?;
        let (line, column) = excerpt.position();
        Some(Position { file: excerpt.path.clone(), line, column })
    }

    pub(crate) fn report(&self) -> &Report {
        &self.0.report
    }

    pub(super) fn new(kind: ErrorKind, term: Value, report: Report) -> Error {
        Error(Box::new(Details { kind, term, report }))
    }

    pub(super) fn iso(formal: Value, title: String) -> Error {
        let term = Value::compound("error", [formal, Value::var("_")]);
        Error::new(ErrorKind::Exception, term, Report::error(title))
    }

    pub(super) fn no_such_variable(name: &str) -> Error {
        let formal = Value::compound("existence_error", ["variable", name].map(Value::atom));
        Error::iso(formal, format!("the query has no variable {name}"))
    }

    pub(super) fn unfit(unfit: Unfit) -> Error {
        let (kind, formal, what, title) = match unfit {
            Unfit::Cyclic => (
                ErrorKind::Exception,
                "representation_error",
                "acyclic_term",
                "a cyclic term cannot become a value",
            ),
            Unfit::TooLarge => (
                ErrorKind::MemoryLimit,
                "resource_error",
                "stack",
                "out of memory: the term is too large to become a value",
            ),
        };
        let mut error = Error::iso(Value::compound(formal, [Value::atom(what)]), title.into());
        error.0.kind = kind;
        error
    }

    pub(super) fn halt(status: i32) -> Error {
        let report = Report::error(format!("the program halted with status {status}"));
        Error::new(ErrorKind::Halt(status), Value::compound("halt", [status]), report)
    }

    /// An exception on the heap that has been worded already.
    pub(super) fn worded(m: &Machine, ball: Term, report: Report) -> Error {
        let detail = |name| {
            let [formal, _] = m.heap.named(ball, "error")?;
            m.heap.named(formal, name).map(|[detail]| m.heap.as_name(detail))
        };
        let kind = match detail("resource_error") {
            Some(Some("stack" | "program_space")) => ErrorKind::MemoryLimit,
            _ if detail("syntax_error").is_some() => ErrorKind::Syntax,
            _ => ErrorKind::Exception,
        };
        match value_of(&m.heap, ball, &Default::default(), &mut Room(m.stack_limit().max(1 << 16)))
        {
            Ok(term) => Error::new(kind, term, report),
            Err(Unfit::Cyclic) => Error::new(kind, Error::unfit(Unfit::Cyclic).0.term, report),
            Err(Unfit::TooLarge) => Error::unfit(Unfit::TooLarge),
        }
    }

    pub(super) fn uncaught(m: &mut Machine, ball: Term) -> Error {
        let message = m.heap.make("unhandled_exception", &[ball]);
        let report = message::word(m, Level::Error, message);
        Error::worded(m, ball, report)
    }

    pub(super) fn aborted(m: &mut Machine, reason: Term) -> Error {
        let mut error = Error::uncaught(m, reason);
        error.0.kind = match m.heap.as_name(reason) {
            Some("time_limit_exceeded") => ErrorKind::TimeLimit,
            Some("inference_limit_exceeded") => ErrorKind::InferenceLimit,
            _ if error.0.kind == ErrorKind::MemoryLimit => ErrorKind::MemoryLimit,
            _ => ErrorKind::Interrupted,
        };
        error
    }

    /// An error that arose outside a running query.
    pub(crate) fn raised(m: &mut Machine, error: error::Error) -> Error {
        let ball = match error.into_kind() {
            Raised::Halt(status) => return Error::halt(status),
            Raised::Ball(ball) | Raised::Abort(ball) => ball.build(&mut m.heap),
            Raised::Iso { formal, culprit, message } => {
                let context = [culprit, message].map(|part| part.unwrap_or(error::Part::Var));
                let context = error::Part::Compound("context", context.into());
                let parts = [formal, context].map(|part| part.build(&mut m.heap));
                m.heap.make("error", &parts)
            }
        };
        Error::uncaught(m, ball)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if f.alternate() {
            return f.write_str(self.0.report.render(Style::Plain).trim_end());
        }
        if let Some(Position { file: Some(file), line, column }) = self.position() {
            write!(f, "{file}:{line}:{column}: ")?;
        }
        f.write_str(self.message())
    }
}

/// The full report, so that an error returned from `main` is readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

impl std::error::Error for Error {}
