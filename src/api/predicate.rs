//! Predicates that the host defines by closures.
//!
//! Each is one clause, whose body is `'$host_call'(Number, Arguments)`.
//!
//! Invariant: a panic in the host's code becomes an exception, and never unwinds the machine.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Poll;
use std::time::Duration;

use super::Value;
use super::marshal::{Room, Unfit, Variables, value_of};
use crate::db::{Clause, ClauseKind, End};
use crate::error::{Error, Part, Result};
use crate::machine::{Builtin, Control, MAX_PREDICATE_ARITY, Machine, State};
use crate::stream::StreamId;
use crate::term::{Functor, Term, atoms};

/// The answers to one call. Each has a value for each argument.
pub trait Solutions: Send {
    /// `Pending` has the query rest and ask again. Only a host that cannot block may say so.
    fn poll_next(&mut self) -> Poll<super::Result<Option<Vec<Value>>>>;

    /// Whether it is known that no more follow.
    fn is_exhausted(&self) -> bool;
}

/// Answers that are never waited for.
pub struct Immediate<I>(pub I);

impl<I: Iterator<Item = super::Result<Vec<Value>>> + Send> Solutions for Immediate<I> {
    fn poll_next(&mut self) -> Poll<super::Result<Option<Vec<Value>>>> {
        Poll::Ready(self.0.next().transpose())
    }

    fn is_exhausted(&self) -> bool {
        self.0.size_hint().1 == Some(0)
    }
}

type Answers = Box<dyn Solutions>;
/// Starts a call, given its arguments.
pub type Closure = Box<dyn FnMut(&[Value]) -> super::Result<Answers> + Send>;

const CANNOT_WAIT: &str = "A promise cannot be waited for here, as the query cannot pause";

#[derive(Default)]
struct Closures(Vec<Closure>);

impl State for Closures {}

static HOST_CALL: Builtin = Builtin {
    name: "$host_call",
    arity: 2,
    doc: "'$host_call'(+Number, ?Arguments) is nondet.",
    meta: "",
    treatment: crate::code::Treatment::Ordinary,
    inline: false,
    run: start,
};

pub fn define(m: &mut Machine, name: &str, arity: usize, closure: Closure) -> Result<()> {
    if arity > MAX_PREDICATE_ARITY {
        return Err(Error::representation("max_procedure_arity"));
    }
    let functor = Functor::new(m.heap.atoms.intern(name), arity);
    if m.program
        .db
        .resolve(atoms::SYSTEM, functor)
        .is_some_and(|id| m.program.db[id].module == atoms::SYSTEM)
    {
        return Err(Error::permission("modify", "static_procedure", functor));
    }
    let number = m.state::<Closures>().0.len();
    m.state::<Closures>().0.push(closure);
    if number == 0 {
        m.define(atoms::SYSTEM, &HOST_CALL);
    }
    let args: Vec<Term> = (0..arity).map(|_| m.heap.var()).collect();
    let (head, list) = (m.heap.make(name, &args), m.heap.list(&args));
    let body = m.heap.make(HOST_CALL.name, &[Term::count(number), list]);
    let id = m.program.db.declare(atoms::USER, functor);
    let clause = Clause::new(&mut m.heap, id, atoms::USER, (head, body), ClauseKind::Rule, None)?;
    for earlier in m.program.db[id].clauses() {
        m.program.db.erase(&earlier);
    }
    m.program.db.add(clause, End::Last);
    Ok(())
}

/// The arguments' variables, named by their order, which stays the same from answer to answer.
fn variables_of(m: &Machine, args: Term) -> Variables {
    let found = m.heap.variables(args).into_iter().enumerate();
    found.map(|(n, var)| (format!("_A{n}"), var)).collect()
}

/// Runs the host's code, and turns its error or panic into an exception.
fn guarded<T>(m: &mut Machine, run: impl FnOnce(&mut Machine) -> super::Result<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(|| run(m))) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) => Err(Error::ball(Variables::default().build(&mut m.heap, error.term())?)),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            Err(Error::formal("host_panic", vec![Part::String(text.to_owned())]))
        }
    }
}

fn start(m: &mut Machine) -> Result<Control> {
    let (number, args) = (m.heap.deref(m.args[0]), m.args[1]);
    let known = m.state::<Closures>().0.len();
    let position = number.as_small().and_then(|n| usize::try_from(n).ok()).filter(|&n| n < known);
    let position = position.ok_or_else(|| Error::existence("host_predicate", number))?;
    let names = variables_of(m, args).names(&m.heap);
    let values = value_of(&m.heap, args, &names, &mut Room(m.stack_limit()));
    let Value::List(values) = values.map_err(Unfit::error)? else {
        return Err(Error::expected("list", args));
    };
    let answers = guarded(m, |m| m.state::<Closures>().0[position](&values))?;
    next(m, args, answers)
}

fn next(m: &mut Machine, args: Term, mut answers: Answers) -> Result<Control> {
    // Such a host is handed its output, and must have it before what its predicate does next.
    if !m.env.host.may_block() {
        m.env.streams.flush(StreamId::STANDARD_OUTPUT)?;
    }
    let (polled, is_last) = guarded(m, |_| Ok((answers.poll_next()?, answers.is_exhausted())))?;
    let Poll::Ready(answer) = polled else {
        if !m.can_rest() {
            return Err(Error::resource("answer").with_message(CANNOT_WAIT));
        }
        m.poll()?;
        retry(m, args, answers);
        m.then(&[], |_| Ok(Control::Fail));
        m.rest(Duration::MAX);
        return Ok(Control::Succeed);
    };
    let Some(values) = answer else { return Ok(Control::Fail) };
    if values.len() != m.heap.skip_list(args).0 {
        return Err(Error::domain("one_value_for_each_argument", values.len() as i64));
    }
    if !is_last {
        retry(m, args, answers);
    }
    let values = variables_of(m, args).build(&mut m.heap, &Value::list(values))?;
    m.unify(args, values).map(Control::from)
}

fn retry(m: &mut Machine, args: Term, answers: Answers) {
    m.retry_with(Box::new(answers), &[args], |m| match m.take_retry_state::<Answers>() {
        Some(answers) => next(m, m.args[0], *answers),
        None => Ok(Control::Fail),
    });
}
