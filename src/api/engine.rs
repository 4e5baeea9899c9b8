//! An engine: one machine, with the host's limits on it.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Duration;

use super::marshal::Variables;
use super::parked::ParkedQueries;
use super::{EngineBuilder, Error, Query, Result, Value, goals, predicate};
use crate::builtins::flags::MemoryCeiling;
use crate::error;
use crate::host::{Host, Interrupt};
use crate::load;
use crate::machine::{Machine, State};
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
    pub(super) machine: Box<Machine>,
    pub(super) parked: ParkedQueries,
    warnings: Vec<Error>,
}

// SAFETY: the machine's pointers and `Rc`s lead only to what it owns, none is handed out or kept in
// a thread-local, and all that a host gives it (streams, closures, the `Host`) must be `Send`.
#[allow(unsafe_code)]
unsafe impl Send for Engine {}

/// Stops an engine's running query from another thread.
#[derive(Clone, Debug)]
pub struct InterruptHandle(Interrupt);

impl InterruptHandle {
    /// Ends the query with [`ErrorKind::Interrupted`](super::ErrorKind::Interrupted) within a few
    /// milliseconds. Queries made later are not affected.
    pub fn interrupt(&self) {
        self.0.raise();
    }
}

pub(super) type PollCallback = Box<dyn FnMut() -> ControlFlow<()> + Send>;

#[derive(Clone, Copy, Default)]
pub(super) struct Limits {
    pub memory: Option<usize>,
    pub inferences: Option<u64>,
    pub time: Option<Duration>,
}

/// The host's limits, and where the running query's time ends on the host's clock.
#[derive(Default)]
pub(super) struct Budget {
    pub limits: Limits,
    deadline: Option<Duration>,
}

impl State for Budget {}

impl Budget {
    /// The host's clock, which is only read if there is a time limit.
    pub fn clock(m: &mut Machine) -> Duration {
        let limit = m.state::<Budget>().limits.time;
        limit.map_or(Duration::ZERO, |_| m.host.monotonic())
    }

    /// Starts the count for a query that has used this much so far.
    pub fn resume(m: &mut Machine, inferences: u64, time: Duration) {
        let Limits { inferences: most, time: longest, .. } = m.state::<Budget>().limits;
        if let Some(left) = most.map(|most| most.saturating_sub(inferences)) {
            m.set_host_inference_limit(m.inferences().saturating_add(left));
        }
        if let Some(left) = longest.map(|longest| longest.saturating_sub(time)) {
            m.state::<Budget>().deadline = Some(m.host.monotonic().saturating_add(left));
        }
    }

    fn check(m: &mut Machine) -> error::Result<()> {
        let deadline = m.state::<Budget>().deadline;
        if m.interrupt.take() {
            Err(error::Error::abort("$aborted"))
        } else if deadline.is_some_and(|deadline| m.host.monotonic() > deadline) {
            Err(error::Error::abort("time_limit_exceeded"))
        } else {
            Ok(())
        }
    }
}

impl Engine {
    /// An engine with the default settings.
    pub fn new() -> Result<Engine> {
        Engine::builder().build()
    }

    /// Settings for an engine with limits, a sandbox or its own streams.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    pub(super) fn boot(host: Box<dyn Host>) -> Engine {
        let mut machine = Machine::new(host);
        load::boot(&mut machine);
        Engine { machine, parked: ParkedQueries::default(), warnings: Vec::new() }
    }

    pub(super) fn set_limits(&mut self, limits: Limits, mut on_poll: Option<PollCallback>) {
        if let Some(bytes) = limits.memory {
            self.machine.set_stack_limit(bytes);
            self.machine.set_program_limit(bytes);
            self.machine.state::<MemoryCeiling>().0 = Some(bytes);
        }
        self.machine.state::<Budget>().limits = limits;
        self.machine.poll_hook = Some(Box::new(move |m| {
            // The host's code must not unwind the machine.
            let ask = AssertUnwindSafe(|| on_poll.as_mut().map(|callback| callback()));
            if matches!(catch_unwind(ask), Err(_) | Ok(Some(ControlFlow::Break(())))) {
                m.interrupt.raise();
            }
            Budget::check(m)
        }));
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
        self.machine.state::<Messages>().held = Some(Vec::new());
        let outcome = self.call(&goal).and_then(Query::first);
        let m = &mut *self.machine;
        let mut first_error = outcome.err();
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
            Box::new(move |args| Ok(Box::new(closure(args)?.into_iter())));
        let m = &mut *self.machine;
        predicate::define(m, name, arity, boxed).map_err(|error| Error::raised(m, error))
    }

    /// A handle by which another thread can stop this engine's queries.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        InterruptHandle(self.machine.interrupt.clone())
    }
}
