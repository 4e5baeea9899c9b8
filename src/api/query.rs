//! A goal's answers, found one at a time.
//!
//! Invariant: until the first answer is asked for nothing runs, so the goal's terms stay valid.
//! From then on they are reached only through the machine's query.

use std::fmt;
use std::iter::FusedIterator;
use std::task::Poll;
use std::time::Duration;

use super::limits::Budget;
use super::marshal::{Names, Room, Variables, value_of};
use super::{Engine, Error, FromValue, Parked, Result, Value};
use crate::load;
use crate::machine::{Machine, Outcome, QueryId};
use crate::term::{Functor, Tag, Term, atoms};

/// A lazy iterator over a goal's answers. It ends after an error. Dropping it cuts the goal, and
/// runs its cleanups.
#[must_use = "a query runs only when its answers are asked for"]
pub struct Query<'e> {
    engine: &'e mut Engine,
    variables: Variables,
    progress: Progress,
    inferences: u64,
    time: Duration,
}

enum Progress {
    Waiting(Term),
    Open(QueryId),
    Finished,
}

/// One solution: the value of each of the goal's named variables, and the constraints left on them.
#[derive(Clone)]
pub struct Answer {
    names: Names,
    values: Vec<Value>,
    constraints: Vec<Value>,
}

/// Opens a query whose answers `solution` can read.
pub(crate) fn open(m: &mut Machine, goal: Term, variables: &Variables) -> QueryId {
    let variables = m.heap.list_onto(variables.terms.iter().copied(), Term::NIL);
    let goal = m.heap.make("$call_keeping", &[goal, variables]);
    m.open_query(load::source_module(m), goal)
}

/// Shows `read` the latest answer: the variables' values, and the goals that constrain them.
pub(crate) fn solution<T>(
    m: &mut Machine,
    query: QueryId,
    read: impl FnOnce(&mut Machine, Vec<Term>, Vec<Term>) -> T,
) -> Result<T, Outcome> {
    let elements = |m: &Machine, list| m.heap.elements(list).unwrap_or_default();
    let values = m.heap.arg(m.query_goal(query), 1);
    let plain = elements(m, values);
    let is_unconstrained = plain.iter().all(|value| value.is_atomic())
        || !m.heap.variables(values).iter().any(|var| var.is(Tag::Attributed));
    if is_unconstrained && !has_goal_collectors(m) {
        return Ok(read(m, plain, Vec::new()));
    }
    let args = [values, m.heap.var(), m.heap.var()];
    let goal = m.heap.make("$copy_answer", &args);
    let inner = m.open_query(atoms::USER, goal);
    let result = match m.next_answer(inner) {
        Outcome::Answer { .. } => {
            let [copies, goals] = [1, 2].map(|n| elements(m, m.heap.arg(m.query_goal(inner), n)));
            let goals = goals.into_iter().map(|goal| unqualified(m, goal)).collect();
            Ok(read(m, copies, goals))
        }
        other => Err(other),
    };
    m.close_query(inner);
    result
}

/// Whether `residual_goals/1` has been called, so that even a ground answer may have goals.
fn has_goal_collectors(m: &Machine) -> bool {
    let collectors = || {
        let name = m.heap.atoms.find("$goal_collector")?;
        m.program.db.local(m.heap.atoms.find("$coroutines")?, Functor::new(name, 1))
    };
    collectors().is_some_and(|id| m.program.db[id].clause_count() > 0)
}

/// A goal as the user would type it: without the modules that go without saying.
fn unqualified(m: &mut Machine, goal: Term) -> Term {
    let (module, plain) = m.heap.strip_module(atoms::USER, goal);
    let Some(functor) = m.heap.functor(plain) else { return goal };
    let visible = m.program.db.resolve(atoms::USER, functor);
    if module != atoms::USER && visible != m.program.db.resolve(module, functor) {
        return goal;
    }
    let Some((_, args)) = m.heap.compound(plain) else { return plain };
    let bare = |&arg: &Term| match m.heap.strip_module(atoms::USER, arg) {
        (atoms::USER, plain) if plain.is_callable() => plain,
        _ => arg,
    };
    let args: Vec<Term> = args.iter().map(bare).collect();
    m.heap.structure(functor.name(), &args)
}

impl<'e> Query<'e> {
    pub(super) fn new(engine: &'e mut Engine, goal: Term, variables: Variables) -> Query<'e> {
        engine.machine.env.interrupt.take();
        let progress = Progress::Waiting(goal);
        Query { engine, variables, progress, inferences: 0, time: Duration::ZERO }
    }

    /// Gives one of the goal's variables a value, before the first answer is asked for.
    pub fn bind(mut self, name: &str, value: impl Into<Value>) -> Result<Query<'e>> {
        let m = &mut *self.engine.machine;
        let variable = self.variables.get(name).ok_or_else(|| Error::no_such_variable(name))?;
        let Progress::Waiting(goal) = &mut self.progress else {
            let formal =
                Value::compound("permission_error", ["bind", "variable", name].map(Value::atom));
            return Err(Error::iso(formal, format!("cannot bind {name}: the query has started")));
        };
        let term = self.variables.build(&mut m.heap, &value.into());
        let is_bound = term.and_then(|term| m.unify(variable, term));
        if !is_bound.map_err(|error| Error::raised(m, error))? {
            *goal = atoms::FAIL.into();
        }
        Ok(self)
    }

    /// The next answer, if there is one, and no more.
    pub fn first(mut self) -> Result<Option<Answer>> {
        self.next().transpose()
    }

    /// As [`next`](Iterator::next), but gives `Pending` once it has done about this much work,
    /// counted in inferences. The next call goes on from there. `labeling/2` pauses too, but no
    /// other built-in is divided, so a slice lasts at least until a sort, say, is done.
    ///
    /// ```
    /// let mut engine = hornbill::Engine::new()?;
    /// let mut query = engine.query("forall(between(1, 10000, _), true)")?;
    /// let mut slices = 0;
    /// while query.next_within(1000).is_pending() {
    ///     slices += 1;
    /// }
    /// assert!(slices >= 9);
    /// # Ok::<(), hornbill::Error>(())
    /// ```
    pub fn next_within(&mut self, work: u64) -> Poll<Option<Result<Answer>>> {
        let Some(query) = self.started() else { return Poll::Ready(None) };
        let m = &mut *self.engine.machine;
        let (inferences, time) = (m.inferences(), Budget::clock(m));
        Budget::resume(m, self.inferences, self.time);
        let found = m.next_answer_within(query, work).map(|outcome| self.answer(query, outcome));
        let m = &mut *self.engine.machine;
        self.inferences += m.inferences() - inferences;
        self.time += Budget::clock(m) - time;
        let flushed = m.env.streams.flush_all().map_err(|error| Error::raised(m, error));
        let found = match found {
            None if flushed.is_ok() => return Poll::Pending,
            found => found.unwrap_or(Ok(None)),
        };
        let found = found.and_then(|found| flushed.map(|()| found));
        if !matches!(found, Ok(Some((_, true)))) {
            self.close();
        }
        Poll::Ready(found.map(|found| found.map(|(answer, _)| answer)).transpose())
    }

    /// Sets the query aside, so that the engine can run others between two of its answers.
    /// [`Engine::resume`] goes on with it. `None` if it is known to have no more answers.
    ///
    /// If it is parked in the middle of a slice, what it has set up still holds for the others: a
    /// `call_with_time_limit/2`, redirected output, tables that are not complete.
    ///
    /// ```
    /// let mut engine = hornbill::Engine::new()?;
    /// let mut outer = engine.query("member(X, [1, 2])")?;
    /// let x: i64 = outer.next().unwrap()?.get("X")?;
    /// let parked = outer.park().unwrap();
    /// engine.query("assertz(seen(X))")?.bind("X", x)?.first()?;
    /// assert_eq!(engine.resume(parked)?.first()?.unwrap().get::<i64>("X")?, 2);
    /// # Ok::<(), hornbill::Error>(())
    /// ```
    pub fn park(mut self) -> Option<Parked> {
        let query = self.started()?;
        self.progress = Progress::Finished;
        let ticket = self.engine.parked.add(query);
        let variables = std::mem::take(&mut self.variables);
        Some(Parked { ticket, variables, inferences: self.inferences, time: self.time })
    }

    pub(super) fn resumed(engine: &'e mut Engine, query: QueryId, parked: Parked) -> Query<'e> {
        let Parked { variables, inferences, time, .. } = parked;
        Query { engine, variables, progress: Progress::Open(query), inferences, time }
    }

    fn started(&mut self) -> Option<QueryId> {
        let m = &mut *self.engine.machine;
        if let Progress::Waiting(goal) = self.progress {
            self.progress = Progress::Open(open(m, goal, &self.variables));
        }
        if let Progress::Open(query) = self.progress { Some(query) } else { None }
    }

    /// The answer that a run has found, and whether another may follow.
    fn answer(&mut self, query: QueryId, outcome: Outcome) -> Result<Option<(Answer, bool)>> {
        let m = &mut *self.engine.machine;
        let names = &self.variables.names;
        let ending = match outcome {
            Outcome::Answer { more } => {
                let read = |m: &mut Machine, values, goals| {
                    Answer::read(m, names, (values, goals), m.stack_limit())
                };
                match solution(m, query, read) {
                    Ok(answer) => return Ok(Some((answer?, more))),
                    Err(ending) => ending,
                }
            }
            ending => ending,
        };
        match ending {
            Outcome::Answer { .. } | Outcome::Failure => Ok(None),
            Outcome::Halt(status) => Err(Error::halt(status)),
            Outcome::Exception(ball) => {
                let ball = m.heap.load(&ball);
                Err(Error::uncaught(m, ball))
            }
            Outcome::Abort(reason) => {
                let reason = m.heap.load(&reason);
                Err(Error::aborted(m, reason))
            }
        }
    }

    fn close(&mut self) {
        if let Progress::Open(query) = std::mem::replace(&mut self.progress, Progress::Finished) {
            let m = &mut *self.engine.machine;
            Budget::resume(m, self.inferences, self.time);
            m.close_query(query);
            // Only a cleanup can have written since the last flush, and nobody is left to tell.
            let _ = m.env.streams.flush_all();
        }
    }
}

impl Iterator for Query<'_> {
    type Item = Result<Answer>;

    fn next(&mut self) -> Option<Result<Answer>> {
        loop {
            if let Poll::Ready(answer) = self.next_within(u64::MAX) {
                return answer;
            }
        }
    }
}

impl FusedIterator for Query<'_> {}

impl Drop for Query<'_> {
    fn drop(&mut self) {
        self.close();
    }
}

impl fmt::Debug for Query<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Query").field("variables", &self.variables.names).finish_non_exhaustive()
    }
}

impl PartialEq for Answer {
    fn eq(&self, other: &Answer) -> bool {
        self.bindings().eq(other.bindings()) && self.constraints == other.constraints
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let constraints = (!self.constraints.is_empty()).then_some(("where", &self.constraints));
        f.debug_map().entries(self.bindings()).entries(constraints).finish()
    }
}

impl Answer {
    /// It may take up to `bytes` of memory.
    pub(crate) fn read(
        m: &Machine,
        names: &Names,
        (terms, goals): (Vec<Term>, Vec<Term>),
        bytes: usize,
    ) -> Result<Answer> {
        // Of the names that a variable has, the first without an underscore is shown.
        let mut unbound = rustc_hash::FxHashMap::<Term, String>::default();
        for (name, &var) in names.iter().zip(&terms).filter(|(_, term)| term.is_var()) {
            let shown = unbound.entry(var).or_insert_with(|| name.clone());
            if shown.starts_with('_') && !name.starts_with('_') {
                shown.clone_from(name);
            }
        }
        let mut room = Room(bytes);
        let mut values_of = |terms: Vec<Term>| -> Result<Vec<Value>> {
            let mut values = Vec::with_capacity(terms.len());
            for term in terms {
                values.push(value_of(&m.heap, term, &unbound, &mut room).map_err(Error::unfit)?);
            }
            Ok(values)
        };
        let (values, constraints) = (values_of(terms)?, values_of(goals)?);
        Ok(Answer { names: names.clone(), values, constraints })
    }

    /// A variable's value as a Rust type, or as a [`Value`].
    pub fn get<T: FromValue>(&self, name: &str) -> Result<T> {
        let at = self.names.get_index_of(name).ok_or_else(|| Error::no_such_variable(name))?;
        self.values[at].to()
    }

    /// Each variable's name and value, in the order of the goal's text.
    pub fn bindings(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.names.iter().map(String::as_str).zip(&self.values)
    }

    /// The goals that still constrain the unbound variables.
    ///
    /// ```
    /// let mut engine = hornbill::Engine::new()?;
    /// let answer = engine.query("dif(X, a)")?.first()?.unwrap();
    /// assert_eq!(answer.constraints()[0].to_string(), "dif(X,a)");
    /// # Ok::<(), hornbill::Error>(())
    /// ```
    pub fn constraints(&self) -> &[Value] {
        &self.constraints
    }
}
