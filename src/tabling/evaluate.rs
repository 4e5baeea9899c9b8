//! Runs tabled calls, as steps of the machine.
//!
//! A new table's clauses run under `reset/3` in a failure-driven loop. A call of an open table
//! shifts, and its continuation is kept as a consumer. The leader of a component then resumes
//! consumers with answers until nothing new turns up, and only then returns any answer.

use std::rc::Rc;

use smallvec::SmallVec;

use super::answers::{Truth, answer_at, answers_from};
use super::schedule::{Consumer, Work};
use super::store::Status;
use super::wellfounded::{Condition, Literal, settle};
use super::{Tables, modes};
use crate::db::PredId;
use crate::error::{Error, Result};
use crate::machine::{Control, Machine};
use crate::term::variant::Decoder;
use crate::term::{Attributes, Functor, Term, atoms};

// What a caller wants of a table, where it would otherwise give the variables for the answers.
/// To go on if there is no answer.
const NEGATION: Term = Term::small(0);
/// To go on at once, on a condition that is undefined.
const DOUBT: Term = Term::small(1);

/// What is shifted: a table, and what is wanted of it. Its name is `[]`, which programs leave alone.
const BALL: Functor = Functor::new(atoms::NIL, 2);

fn number(term: Term) -> usize {
    term.small_value() as usize
}

/// Calls a tabled goal, which has no module prefix, or its negation.
pub fn call(m: &mut Machine, predicate: PredId, goal: Term, negated: bool) -> Result<Control> {
    let tables = m.program.states.get::<Tables>();
    tables.drop_stale(&m.program.db);
    let modes = tables.declared.get(&predicate).and_then(|declared| declared.modes.clone());
    let is_moded = |position: usize| modes.as_ref().is_some_and(|modes| modes[position].is_some());
    let (encoder, heap) = (&mut tables.encoder, &mut m.exec.heap);
    encoder.clear();
    for (position, &arg) in heap.args(goal).iter().enumerate() {
        if !is_moded(position) {
            encoder.push(heap, arg)?;
        }
    }
    let call = tables.store.number(predicate, &encoder.cells);
    let indexed = encoder.variables.len();
    if modes.is_some() {
        let args = heap.args(goal).iter().enumerate();
        encoder
            .variables
            .extend(args.filter(|&(position, _)| is_moded(position)).map(|(_, &arg)| arg));
    }
    let template = heap.structure(atoms::MINUS, &encoder.variables);
    let wanted = if negated { NEGATION } else { template };
    match tables.store.calls()[call].status.clone() {
        Status::Complete(answers) => respond(m, answers, wanted),
        Status::Open(table) => {
            tables.schedule.depend_on(table);
            suspend(m, table, wanted)
        }
        Status::Fresh => {
            let table = tables.schedule.tables.len();
            tables.store.set_status(call, Status::Open(table));
            let (goal, template) = match &modes {
                Some(modes) => modes::generalise(heap, modes, goal, &encoder.variables[..indexed]),
                None => (goal, template),
            };
            m.retry(&[Term::count(table), wanted], lead);
            let choice = m.latest_choice();
            m.state::<Tables>().schedule.open(call, modes.map(|_| indexed), choice);
            check_memory(m)?;
            begin_derivation(m, table, template, Condition::default());
            m.call_clauses(predicate, goal)
        }
    }
}

pub fn check_memory(m: &mut Machine) -> Result<()> {
    let bytes = crate::machine::State::bytes(m.state::<Tables>());
    if bytes > m.stack_limit() { Err(Error::out_of_memory()) } else { Ok(()) }
}

/// Has each solution of what runs next make `template` an answer of the table `target`.
#[inline]
fn begin_derivation(m: &mut Machine, target: usize, template: Term, condition: Condition) {
    let (ball, continuation) = (m.heap.skeleton(BALL), m.heap.var());
    let (target, condition) = (Term::count(target), condition.to_term());
    m.exec.then(&[target, template, condition, m.exec.mark(), ball, continuation], derived);
    m.push_reset(ball, continuation);
}

#[inline]
fn derive(
    m: &mut Machine,
    continuation: Term,
    target: usize,
    template: Term,
    condition: Condition,
) -> Control {
    begin_derivation(m, target, template, condition);
    m.call_in(atoms::SYSTEM, continuation)
}

/// A derivation has found an answer, or has to wait.
fn derived(m: &mut Machine) -> Result<Control> {
    let [target, template, condition, choice, ball, continuation, ..] = m.args;
    let (target, condition) = (number(target), Condition::from_term(condition));
    if m.heap.deref(continuation) != Term::small(0) {
        return wait(m, target, template, condition, ball, continuation);
    }
    let tables = m.program.states.get::<Tables>();
    if tables.schedule.tables[target].moded_from.is_some() {
        return modes::offer(m, target, template, condition);
    }
    let encoder = &mut tables.encoder;
    encoder.clear();
    for &value in m.exec.heap.args(template) {
        encoder.push(&m.exec.heap, value)?;
    }
    let run = &encoder.cells[..];
    let is_only_answer = run.is_empty() && condition.is_none();
    match tables.schedule.tables[target].answers.find(run).map(|known| (known.truth, known.offset))
    {
        Some((Truth::Undefined, offset)) => tables.schedule.support(target, offset, condition),
        Some(_) => {}
        None => {
            tables.schedule.add_answer(target, (run, run.len()), condition, None);
            check_memory(m)?;
        }
    }
    if is_only_answer {
        m.cut(choice);
    }
    Ok(Control::Fail)
}

/// Whether a derivation is running, with no `findall/3` inside it whose list would come too soon.
fn can_suspend(m: &mut Machine) -> bool {
    let choice = m.state::<Tables>().schedule.running_choice();
    choice.is_some_and(|choice| !m.is_collecting_since(choice))
}

/// Hands the rest of the running derivation to `wait`.
fn suspend(m: &mut Machine, table: usize, wanted: Term) -> Result<Control> {
    let ball = m.heap.structure(BALL.name(), &[Term::count(table), wanted]);
    let shifted = if can_suspend(m) { m.shift(ball) } else { None };
    shifted.ok_or_else(|| {
        Error::existence("reset", "incomplete_table")
            .with_message("a tabled goal cannot collect answers that depend on the goal itself")
    })
}

fn wait(
    m: &mut Machine,
    target: usize,
    template: Term,
    condition: Condition,
    ball: Term,
    continuation: Term,
) -> Result<Control> {
    let (table, wanted) = (number(m.heap.arg(ball, 0)), m.heap.arg(ball, 1));
    let schedule = &mut m.program.states.get::<Tables>().schedule;
    if wanted == DOUBT {
        let condition = schedule.conditions.and(condition, Literal::Undefined);
        return Ok(derive(m, continuation, target, template, condition));
    }
    let terms = m.exec.heap.structure(atoms::MINUS, &[continuation, wanted, template]);
    let consumer =
        Consumer { terms: m.exec.heap.store(terms, Attributes::Keep), target, condition };
    match wanted {
        NEGATION => schedule.await_failure(table, consumer),
        _ => schedule.await_answers(table, consumer),
    }
    check_memory(m).map(|()| Control::Fail)
}

/// Runs whenever a table's first call has no derivation left to try.
fn lead(m: &mut Machine) -> Result<Control> {
    let [position, wanted, ..] = m.args;
    let (table, tables) = (number(position), m.program.states.get::<Tables>());
    if !tables.schedule.leads(table) {
        tables.schedule.leave();
        return suspend(m, table, wanted);
    }
    match tables.schedule.next_work() {
        Some(Work::Feed(source, index)) => {
            // The consumer is loaded once, and backtracking unbinds it for each answer.
            let terms = m.exec.heap.load(&tables.schedule.tables[source].consumers[index].0.terms);
            m.retry(&[position, wanted], lead);
            m.args[..3].copy_from_slice(&[Term::count(source), Term::count(index), terms]);
            feed(m)
        }
        Some(Work::Assume(Consumer { terms, target, condition })) => {
            m.retry(&[position, wanted], lead);
            let terms = m.heap.load(&terms);
            Ok(derive(m, m.heap.arg(terms, 0), target, m.heap.arg(terms, 2), condition))
        }
        None => {
            let answers = complete(tables, table);
            respond(m, answers, wanted)
        }
    }
}

/// Resumes a consumer with the next answer that it has not seen.
fn feed(m: &mut Machine) -> Result<Control> {
    let [source, index, terms, ..] = m.args;
    let schedule = &mut m.program.states.get::<Tables>().schedule;
    let table = &mut schedule.tables[number(source)];
    let (consumer, seen) = &mut table.consumers[number(index)];
    let Some(answer) = answers_from(&table.answers.cells, *seen).next() else {
        *seen = table.answers.cells.len().max(*seen);
        return Ok(Control::Fail);
    };
    *seen = answer.end();
    let (target, mut condition) = (consumer.target, consumer.condition);
    if answer.truth == Truth::Undefined {
        condition =
            schedule.conditions.and(condition, Literal::Holds(number(source), answer.offset));
    }
    let run = SmallVec::<[Term; 8]>::from_slice(answer.cells);
    m.retry(&[source, index, terms], feed);
    if !bind(m, m.heap.arg(terms, 1), &run)? {
        return Ok(Control::Fail);
    }
    Ok(derive(m, m.heap.arg(terms, 0), target, m.heap.arg(terms, 2), condition))
}

/// Moves the component that `leader` leads into the store, and gives the leader's answers.
fn complete(Tables { schedule, store, .. }: &mut Tables, leader: usize) -> Rc<[Term]> {
    if schedule.tables[leader..].iter().any(|table| !table.supports.is_empty()) {
        settle(&mut schedule.tables, leader, &schedule.conditions);
    }
    let mut first = None;
    schedule.close(leader, |table| {
        let all = &table.answers.cells;
        let answers: Rc<[Term]> = match table.moded_from {
            Some(_) => answers_from(all, 0)
                .flat_map(|kept| &all[kept.offset..kept.end()])
                .copied()
                .collect(),
            None => all[..].into(),
        };
        first.get_or_insert_with(|| answers.clone());
        store.set_status(table.call, Status::Complete(answers));
        if table.is_abolished {
            store.set_status(table.call, Status::Fresh);
        }
    });
    first.unwrap_or_default()
}

/// Answers a caller from a complete table.
fn respond(m: &mut Machine, answers: Rc<[Term]>, wanted: Term) -> Result<Control> {
    let first = answers_from(&answers, 0).next().map(|answer| answer.offset);
    match (wanted, first) {
        (NEGATION, None) => Ok(Control::Succeed),
        (NEGATION, _) if answers_from(&answers, 0).all(|a| a.truth != Truth::True) => doubt(m),
        (NEGATION, _) | (_, None) => Ok(Control::Fail),
        (template, Some(offset)) => give(m, &answers, offset, template, None),
    }
}

/// Gives the answer at `offset`, and leaves a choice point if more follow.
fn give(
    m: &mut Machine,
    answers: &Rc<[Term]>,
    offset: usize,
    template: Term,
    spare: Option<Box<Rc<[Term]>>>,
) -> Result<Control> {
    let answer = answer_at(answers, offset);
    if let Some(next) = answers_from(answers, answer.end()).next() {
        let state = spare.unwrap_or_else(|| Box::new(answers.clone()));
        m.retry_with(state, &[template, Term::count(next.offset)], |m| {
            let Some(state) = m.take_retry_state::<Rc<[Term]>>() else { return Ok(Control::Fail) };
            give(m, &Rc::clone(&state), number(m.args[1]), m.args[0], Some(state))
        });
    }
    Ok(match bind(m, template, answer.cells)? {
        true if answer.truth == Truth::Undefined => doubt(m)?,
        bound => bound.into(),
    })
}

#[inline]
fn bind(m: &mut Machine, template: Term, run: &[Term]) -> Result<bool> {
    let mut decoder = Decoder::new(run);
    for position in 0..m.heap.args(template).len() {
        let value = decoder.next(&mut m.heap);
        if !m.exec.unify(m.exec.heap.args(template)[position], value)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Goes on, noting that what follows is neither true nor false.
pub fn doubt(m: &mut Machine) -> Result<Control> {
    if can_suspend(m) {
        return suspend(m, 0, DOUBT);
    }
    let name = m.heap.atom("$undefined");
    let goal = m.heap.make("b_setval", &[name, Term::TRUE]);
    Ok(m.call_in(atoms::SYSTEM, goal))
}
