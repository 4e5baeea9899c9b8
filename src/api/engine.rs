//! An engine: one machine, which loads programs, takes the host's predicates and opens queries.

use std::path::Path;

use super::marshal::Variables;
use super::parked::ParkedQueries;
use super::{EngineBuilder, Error, Query, Result, Value, goals, predicate};
use crate::host::Host;
use crate::load;
use crate::machine::Machine;
use crate::message::{self, Level, Messages, SourceText};

/// A Prolog system of its own: a database, flags, operators and streams, shared with no other.
///
/// ```
/// use hornbill::{Engine, Value};
///
/// let mut engine = Engine::builder().memory_limit(64 << 20).build()?;
/// engine.consult_str("family.pl", "parent(ann, bob). parent(ann, cy).")?;
/// for answer in engine.query("parent(Who, Child)")?.bind("Who", Value::atom("ann"))? {
///     let child: String = answer?.get("Child")?;
///     println!("{child}");
/// }
/// # Ok::<(), hornbill::Error>(())
/// ```
pub struct Engine {
    pub(crate) machine: Box<Machine>,
    pub(crate) parked: ParkedQueries,
    warnings: Vec<Error>,
}

// SAFETY: the machine's pointers and `Rc`s lead only to what it owns, none is handed out or kept in
// a thread-local, and all that a host gives it (streams, closures, the `Host`) must be `Send`.
#[allow(unsafe_code)]
unsafe impl Send for Engine {}

impl Engine {
    /// An engine with the default settings.
    pub fn new() -> Result<Engine> {
        Engine::builder().build()
    }

    /// Settings for an engine with limits, a sandbox or its own streams.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    pub(crate) fn boot(host: Box<dyn Host>) -> Engine {
        let mut machine = Machine::new(host);
        crate::builtins::define_all(&mut machine);
        load::install(&mut machine);
        Engine { machine, parked: ParkedQueries::default(), warnings: Vec::new() }
    }

    /// Loads a file, as `consult/1` does. Loading goes on after an error, and the first is returned;
    /// [`take_warnings`](Engine::take_warnings) gives the others.
    pub fn consult(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.load(Value::compound("consult", [Value::atom(path.as_ref().to_string_lossy())]))
    }

    /// Loads a program from text, as [`consult`](Engine::consult) loads a file. Messages refer to it
    /// by `name`, and a later text of the same name replaces it.
    pub fn consult_str(&mut self, name: &str, text: &str) -> Result<()> {
        self.load(Value::compound("$load_text", [Value::atom(name), text.into()]))
    }

    fn load(&mut self, goal: Value) -> Result<()> {
        self.hold_messages();
        let outcome = self.call(&goal).and_then(Query::first);
        self.end_load(outcome.err())
    }

    pub(super) fn hold_messages(&mut self) {
        self.machine.state::<Messages>().held = Some(Vec::new());
    }

    /// Sorts the messages of a load, which the given error has ended, if any.
    pub(super) fn end_load(&mut self, mut first_error: Option<Error>) -> Result<()> {
        let m = &mut *self.machine;
        self.warnings.clear();
        for (report, term) in m.state::<Messages>().held.take().unwrap_or_default() {
            let (level, term) = (report.level, m.heap.load(&term));
            let wrapped = m.heap.named(term, "initialization_error").map(|[_, ball, _]| ball);
            let wrapped = wrapped.or(m.heap.named(term, "unhandled_exception").map(|[ball]| ball));
            let error = Error::worded(m, wrapped.unwrap_or(term), report);
            match first_error {
                None if level == Level::Error => first_error = Some(error),
                _ => self.warnings.push(error),
            }
        }
        first_error.map_or(Ok(()), Err)
    }

    /// The warnings of the latest consult, and any errors after the one that it returned.
    pub fn take_warnings(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.warnings)
    }

    /// Reads a goal, whose full stop is optional. It runs when its answers are asked for.
    ///
    /// Pass data in with [`Query::bind`], never by formatting it into the text.
    pub fn query(&mut self, text: &str) -> Result<Query<'_>> {
        self.cut_abandoned();
        let m = &mut *self.machine;
        match goals::recall_or_read(m, text) {
            Ok((goal, variables)) => Ok(Query::new(self, goal, variables)),
            Err(error) => {
                let source = SourceText::typed(text);
                let parts = [error.formal_part().build(&mut m.heap), m.heap.var()];
                let ball = m.heap.make("error", &parts);
                Err(Error::worded(m, ball, message::syntax_report(&source, &error)))
            }
        }
    }

    /// As [`query`](Engine::query), for a goal built as a value.
    pub fn call(&mut self, goal: &Value) -> Result<Query<'_>> {
        self.cut_abandoned();
        let mut variables = Variables::default();
        match variables.build(&mut self.machine.heap, goal) {
            Ok(goal) => Ok(Query::new(self, goal, variables)),
            Err(error) => Err(Error::raised(&mut self.machine, error)),
        }
    }

    /// Defines `name/arity` by a closure that has at most one answer.
    ///
    /// The closure gets the arguments, and returns the values to unify them with, or `None` to
    /// fail. An error that it returns is thrown, and so is a panic.
    ///
    /// ```
    /// let mut engine = hornbill::Engine::new()?;
    /// engine.register("double", 2, |args| {
    ///     let n: i32 = args[0].to()?;
    ///     Ok(Some(vec![n.into(), (i64::from(n) * 2).into()]))
    /// })?;
    /// assert_eq!(engine.query("double(21, X)")?.first()?.unwrap().get::<i32>("X")?, 42);
    /// # Ok::<(), hornbill::Error>(())
    /// ```
    pub fn register(
        &mut self,
        name: &str,
        arity: usize,
        mut closure: impl FnMut(&[Value]) -> Result<Option<Vec<Value>>> + Send + 'static,
    ) -> Result<()> {
        self.register_nondet(name, arity, move |args| Ok(closure(args)?.map(Ok)))
    }

    /// As [`register`](Engine::register), by a closure that returns any number of answers. They are
    /// taken one at a time, on backtracking, and the iterator is dropped after a cut.
    ///
    /// ```
    /// let mut engine = hornbill::Engine::new()?;
    /// engine.register_nondet("natural", 1, |_| Ok((0_u64..).map(|n| Ok(vec![n.into()]))))?;
    /// let answer = engine.query("natural(N), N * N > 50")?.first()?.unwrap();
    /// assert_eq!(answer.get::<u64>("N")?, 8);
    /// # Ok::<(), hornbill::Error>(())
    /// ```
    pub fn register_nondet<I>(
        &mut self,
        name: &str,
        arity: usize,
        mut closure: impl FnMut(&[Value]) -> Result<I> + Send + 'static,
    ) -> Result<()>
    where
        I: IntoIterator<Item = Result<Vec<Value>>, IntoIter: Send + 'static>,
    {
        let boxed: predicate::Closure =
            Box::new(move |args| Ok(Box::new(predicate::Immediate(closure(args)?.into_iter()))));
        let m = &mut *self.machine;
        predicate::define(m, name, arity, boxed).map_err(|error| Error::raised(m, error))
    }
}
